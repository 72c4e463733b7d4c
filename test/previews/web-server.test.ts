import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { caddyPreviewBlock, nginxPreviewBlock } from "../../src/base/preview-blocks.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { makePreviews, servePreviews } from "../rig/previews.ts";
import { writeTree } from "../rig/tree.ts";
import { webBlocksOf } from "../rig/web-blocks.ts";

const builders = { nginx: nginxPreviewBlock, caddy: caddyPreviewBlock };

/** bcrypt of "secret". At the cost that `caddy hash-password` sets, each try takes seconds. */
const cheapHash = "$2b$04$phdVQ6pEzkdKHq0OC2I/5u.cf0J/KDsgAMHAGva7jfj.JBcpaJcV.";

/** Follows the block's comment. */
async function withPassword(server, text) {
  const opened = text.replace(/^( +)#(?! [A-Za-z])/gm, "$1");
  if (server === "caddy") return opened.replace("HASH", () => cheapHash);
  const { stdout } = await execa("openssl", ["passwd", "-6", "secret"]);
  const dir = writeTree(scratch(), { "previews.htpasswd": `reviewer:${stdout}\n` });
  return opened.replace("/etc/nginx", dir);
}

describe.each(["nginx", "caddy"])("%s", (server) => {
  const block = webBlocksOf("docs/previews.md").find((found) => found.server === server);

  test("the manual's block serves each preview at its host, over HTTPS, and nothing else", async () => {
    expect(block.text).toBe(builders[server]("preview.example.net", "/srv/review"));
    const root = await makePreviews();
    const web = await servePreviews(block, root.root);
    Object.assign(root.env, web.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url });
    const code = "<?php echo 1 + 1;";
    expect(await root.preview("mr-1").publish(1, { "index.html": "one", "a.php": code })).toMatchObject({
      check: "live",
    });
    expect(await root.preview("current").publish(2)).toMatchObject({ check: "live" });
    expect(await web.get("mr-1")).toEqual({ status: 200, robots: "noindex", body: "one" });
    expect(await web.get("mr-1", "/a.php")).toMatchObject({ body: code });
    expect(await web.get("mr-2")).toMatchObject({ status: 404, robots: "noindex" });
    // A host with no name must not lead to previews//current, which is that preview's root.
    for (const name of ["current", "", "a_b", "a.current"]) {
      expect((await web.get(name, "/journal.jsonl")).body, name).not.toContain("format");
    }
  });

  test("the block takes plain HTTP, a password, and a root that needs quotes", async () => {
    const root = await makePreviews(makeSite, { root: join(scratch(), "my * previews; #1") });
    const text = await withPassword(server, builders[server]("preview.example.net", root.root, false));
    const web = await servePreviews({ server, text }, root.root);
    Object.assign(root.env, web.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url, PAWL_CHECK_AUTH: "reviewer:secret" });
    expect(await root.preview("mr-1").publish(1)).toMatchObject({ check: "live" });
    expect(await web.get("mr-1")).toMatchObject({ status: 401 });
    expect(await web.get("mr-1", "/", "reviewer:secret")).toMatchObject({ body: "page 1" });
  });
});
