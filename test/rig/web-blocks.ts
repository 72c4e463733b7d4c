import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { startCaddyWith } from "./caddy.ts";
import { startNginxWith } from "./nginx.ts";

/** The nginx and Caddy blocks of a page of the manual, each with its `heading`, `server` and `text`. */
export function webBlocksOf(page = "docs/web-server.md") {
  const sections = readFileSync(join(import.meta.dirname, "../..", page), "utf8").split(/^## /m);
  return sections.flatMap((section) =>
    Array.from(section.matchAll(/^```(nginx|caddy)\w*\n(.*?)^```/gms), ([, server, text]) => ({
      heading: section.split("\n")[0],
      server,
      text,
    })),
  );
}

/** The manual's block under a heading, for "nginx" or "caddy". */
export function webBlock(heading, server) {
  return webBlocksOf().find((block) => block.heading === heading && block.server === server);
}

/**
 * Runs a block as it is printed, but for its host, port, root and PHP's socket, in front of a site from `makeSite` or
 * `makeUserSite`, until the test ends. It turns the site's check on, for one try.
 */
export async function serveBlock({ server, text }, site, { socket } = {}) {
  const local = text.replaceAll("/srv/site", site.root).replaceAll("/run/php/php-fpm.sock", socket);
  const host = server === "nginx" ? () => "127.0.0.1" : (port) => `http://127.0.0.1:${port}`;
  const web = await startBlock(server, (port) =>
    local.replace(/(http:\/\/)?example\.com/, host(port)).replace(/(?<=listen (\[::\]:)?)80\b/g, port),
  );
  Object.assign(site.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url, PAWL_CHECK_TIMEOUT: "0" });
  return web;
}

/** Runs the text that `textFor` gives for a port, on loopback alone, until the test ends. */
export async function startBlock(server, textFor) {
  const onLoopback = (port) =>
    textFor(port)
      .replace(/listen (?=\d+[ ;])/g, "listen 127.0.0.1:")
      .replaceAll("listen [::]:", "listen [::1]:");
  const web = await (server === "nginx" ? startNginxWith(onLoopback) : startCaddyWith(textFor));
  onTestFinished(web.stop);
  return web;
}

/** One request, with its path as it is written and no redirect followed. */
export async function ask({ port }, path, { host = "127.0.0.1", address = "127.0.0.1", body, ...options } = {}) {
  const headers = { host: `${host}:${port}`, ...options.headers };
  const [response] = await once(request({ ...options, host: address, port, path, headers }).end(body), "response");
  const bytes = await buffer(response);
  const text = String(response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes);
  return { ...response.headers, status: response.statusCode, body: text };
}
