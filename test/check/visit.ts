import { hash } from "node:crypto";
import { createServer } from "node:http";
import { vi } from "vitest";
import { checkSite, describeFinding } from "../../src/check/poll.ts";
import { siteOf } from "../../src/check/site.ts";
import { listen } from "../rig/listener.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";
import { serve } from "../rig/web.ts";

vi.stubGlobal("VERSION", "test");

export const marker = "pawl-token.txt";
export const sha256 = (text) => hash("sha256", text);

/** Runs the check once for a release that has a marker, and gives its finding with its `message`. */
export async function check(url, facts = {}, options = {}) {
  const site = siteOf({ url, noCheck: false, checkTimeout: 0, ...options });
  const finding = await checkSite(site, { live: "101-abcdef12", marker, marker_body: "body", ...facts });
  return { ...finding, message: describeFinding(finding, site) };
}

/** nginx in front of these files and the marker. */
export function serveFiles(tree, settings = "") {
  return serve(`root ${writeTree(scratch(), { [marker]: "body\n", ...tree })}; ${settings}`);
}

/** An app that serves the marker, and gives `answer` all else. `seen` lists its requests. */
export async function serveApp(answer) {
  const seen = [];
  const { port } = await listen(
    createServer((request, response) => {
      seen.push(request);
      if (request.url === `/${marker}`) response.end("body\n");
      else answer(request, response.setHeader("content-type", request.url === "/" ? "text/html" : "text/plain"));
    }),
  );
  return { url: `http://127.0.0.1:${port}`, seen };
}
