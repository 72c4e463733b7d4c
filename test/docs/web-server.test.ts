import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { startPhpFpm } from "../rig/php-fpm.ts";
import { makeUserSite } from "../rig/users.ts";
import { serveBlock, webBlock, webBlocksOf } from "../rig/web-blocks.ts";
import { blockFor, builders, servers } from "../web/rig.ts";

const top = join(import.meta.dirname, "../..");
const site = (server, rest) =>
  blockFor(server === "nginx" ? "http://example.com" : "https://example.com", { root: "/srv/site", ...rest });
const previews = (server) =>
  blockFor("https://$PAWL_PREVIEW.preview.example.net", {
    root: "/srv/review",
    certificate: `/etc/${server === "nginx" ? "letsencrypt/live" : "caddy"}/preview.example.net`,
    login: "review:HASH",
  });

test.each([
  ["docs/web-server.md", [site, (server) => site(server, { kind: "php", webRoot: "public" })]],
  ["docs/previews.md", [previews]],
])("%s shows the blocks that pawl makes (vitest --update writes them there)", async (page, makers) => {
  const texts = makers.flatMap((make) => servers.map((server) => builders[server](make(server))));
  const expected = readFileSync(join(top, page), "utf8").replace(/(?<=^```(nginx|caddyfile)\n).*?^(?=```)/gms, () =>
    texts.shift(),
  );
  expect(texts).toEqual([]);
  await expect(expected).toMatchFileSnapshot(join(top, page));
});

test("the manual has no block that no test runs", () => {
  const pages = readdirSync(join(top, "docs")).filter((name) => name.endsWith(".md"));
  const blocks = ["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) => webBlocksOf(page));
  expect(blocks.map(({ heading, server }) => `${heading}: ${server}`).sort()).toEqual([
    "A static site: caddy",
    "A static site: nginx",
    "Behind a cache: nginx",
    "Node: caddy",
    "Node: nginx",
    "PHP: caddy",
    "PHP: nginx",
    "The web server: caddy",
    "The web server: nginx",
  ]);
});

describe.each(servers)("%s", (server) => {
  test("the static block follows each switch, and the check tells a good release from a broken one", async (context) => {
    needRoot(context);
    const site = await makeUserSite();
    const web = await serveBlock(webBlock("A static site", server), site);
    const script = (id) => `/assets/index-B7xK2mQ${id}.js`;
    const build = (id) => ({ "index.html": `<script src="${script(id)}"></script>`, [script(id).slice(1)]: "1" });
    for (const id of [1, 2]) {
      const { check, stderr } = await site.publish(id, build(id));
      expect([check, await web.get()]).toEqual(["live", build(id)["index.html"]]);
      expect(stderr).not.toContain("warning");
    }
    expect(await site.rollback(2)).toMatchObject({ outcome: "rolled-back", check: "live" });
    expect(await site.publish(3, { "index.html": build(3)["index.html"] })).toMatchObject({ outcome: "unverified" });
    expect(await site.publish(4, { "index.html": "" })).toMatchObject({ outcome: "unverified" });
  });

  test("the PHP block runs the app, and serves nothing outside its web root", async (context) => {
    needRoot(context);
    const site = await makeUserSite();
    const web = await serveBlock(webBlock("PHP", server), site, await startPhpFpm());
    const tree = { "composer.json": "{}", "public/index.php": '<?php echo "code ", $_SERVER["REQUEST_URI"];' };
    expect(await site.publish(1, tree, "--web-root", "public")).toMatchObject({ outcome: "accepted", check: "live" });
    expect(await web.get("/composer.json")).toBe("code /composer.json");
  });
});
