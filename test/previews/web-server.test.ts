import { expect, test } from "vitest";
import { makePreviews, servePreviews } from "../rig/previews.ts";
import { webBlocksOf } from "../rig/web-blocks.ts";

test.each(webBlocksOf("docs/previews.md"))(
  "$server: the manual's block serves each preview at its host, over HTTPS, to those with the password",
  async (block) => {
    const root = await makePreviews();
    const web = await servePreviews(block, root.root);
    Object.assign(root.env, web.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url });
    const tree = { "index.html": "one", "404.html": "missing one", "docs/index.html": "docs", "a.php": "<?php" };
    expect(await root.preview("mr-1").publish(1, tree)).toMatchObject({ check: "live" });
    expect(await root.preview("current").publish(2)).toMatchObject({ check: "live" });
    expect(await web.get("mr-1")).toEqual({ status: 200, robots: "noindex", body: "one" });
    expect(await web.get("mr-2")).toMatchObject({ status: 404, robots: "noindex" });
    for (const path of ["/", "/docs", "/missing", "/.git", "/a.php"]) {
      for (const auth of ["", "review:wrong"]) {
        const denied = { status: 401, body: expect.not.stringContaining("one") };
        expect(await web.get("mr-1", path, auth), path).toMatchObject(denied);
      }
    }
    // A host with no name must not lead to previews//current, which is that preview's root.
    for (const name of ["current", "", "a_b", "a.current"]) {
      const { body } = await web.get(name, "/journal.jsonl").catch(() => ({ body: "" }));
      expect(body, name).not.toContain("format");
    }
  },
);
