import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { caddyBlock, nginxBlock } from "../../src/base/web-blocks.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { startPhpFpm } from "../rig/php-fpm.ts";
import { makeUserSite } from "../rig/users.ts";
import { serveBlock, webBlock, webBlocksOf } from "../rig/web-blocks.ts";

const builders = { nginx: nginxBlock, caddy: caddyBlock };

async function ask(web, path, headers) {
  const response = await fetch(web.url + path, { headers });
  const { status } = response;
  return { status, cache: response.headers.get("cache-control"), body: await response.text(), response };
}

test("the manual has no block that no test runs", () => {
  const pages = readdirSync(join(import.meta.dirname, "../../docs")).filter((name) => name.endsWith(".md"));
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

describe.each(["nginx", "caddy"])("%s", (server) => {
  test("the manual's static block is the one that pawl prints", () => {
    expect(webBlock("A static site", server).text).toBe(builders[server]("example.com", "/srv/site"));
  });

  test("the static block follows each switch, and lets only assets that exist be cached", async (context) => {
    needRoot(context);
    const site = await makeUserSite();
    const web = await serveBlock(webBlock("A static site", server), site);
    const script = (id) => `/assets/index-B7xK2mQ${id}.js`;
    const build = (id) => ({ "index.html": `<script src="${script(id)}"></script>`, [script(id).slice(1)]: "1" });
    expect(await site.publish(1, build(1))).toMatchObject({ check: "live" });
    const first = await ask(web, "/");
    expect(first).toMatchObject({ status: 200, cache: "no-cache" });
    expect(await ask(web, script(1))).toMatchObject({ status: 200, cache: "max-age=31536000, immutable" });
    for (const path of [script(2), "/assets/", "/missing", "/journal.jsonl"]) {
      const { status, cache } = await ask(web, path);
      expect([status >= 400, cache], path).toEqual([true, "no-cache"]);
    }

    const second = await site.publish(2, build(2));
    expect(second).toMatchObject({ check: "live", message: expect.not.stringContaining("warning") });
    const revalidated = await ask(web, "/", { "if-none-match": first.response.headers.get("etag") });
    expect(revalidated).toMatchObject({ status: 200, body: build(2)["index.html"] });
    expect(await site.rollback(2)).toMatchObject({ outcome: "rolled-back", check: "live" });
    expect(await site.publish(3, { "index.html": build(3)["index.html"] })).toMatchObject({ outcome: "unverified" });
    expect(await site.publish(4, { "index.html": "" })).toMatchObject({ outcome: "unverified" });
  });

  test("the static block caches a name for a year only if it ends in a hash", async () => {
    const hashed = [
      "index-B7xK2mQ9.js",
      "js/vendor-D_4fQ1zX.css",
      `main.${"3fa9c".repeat(4)}.js`,
      `a-${"0e".repeat(32)}.png`,
    ];
    const written = `main.css css/style.css jquery-3.7.1.min.js bootstrap-carousel.js app-20240101.js model-viewer3D.js
      site-NavBarV2.js app-MANIFEST.js grid-1200x630.css Inter-SemiBold.woff2 photo-IMG_42aB.jpg deadbeef.js
      index-B7xK2mQ9.js.map`.split(/\s+/);
    const paths = [...[...hashed, ...written].map((name) => `assets/${name}`), "other/index-B7xK2mQ9.js"];
    const site = await makeSite();
    const web = await serveBlock(webBlock("A static site", server), site);
    await site.publish(1, Object.fromEntries(["index.html", ...paths].map((path) => [path, "text"])));
    for (const [index, path] of paths.entries()) {
      const cache = index < hashed.length ? "max-age=31536000, immutable" : "no-cache";
      expect(await ask(web, `/${path}`), path).toMatchObject({ status: 200, cache });
    }
  });

  test("a root stays text in the static block, or is refused", async () => {
    const site = await makeSite({ root: join(scratch(), "my site; #1 'é'") });
    await serveBlock({ server, text: builders[server]("example.com", site.root) }, site);
    expect(await site.publish(1)).toMatchObject({ check: "live" });
    for (const root of ["/srv/$host", "/srv/{host}", '/srv/"', "/srv/a\nb", "/srv/a\\"]) {
      expect(() => builders[server]("example.com", root), root).toThrow(/cannot stand/);
    }
  });

  test("the PHP block runs the live release's code from the first request, and only the app's", async (context) => {
    needRoot(context);
    const site = await makeUserSite();
    // Without these, PHP would hide a block that gives it the link by looking at the files again.
    const php = await startPhpFpm(
      "php_admin_value[opcache.validate_timestamps] = 0\nphp_admin_value[opcache.file_update_protection] = 0",
    );
    const web = await serveBlock(webBlock("PHP", server), site, php);
    const publish = (id) => {
      const tree = {
        "app.php": `<?php echo "code ${id} $_SERVER[REQUEST_URI] ", basename(dirname($_SERVER["DOCUMENT_ROOT"]));`,
        "public/index.php": '<?php require __DIR__ . "/../app.php";',
        "public/admin/index.php": `<?php echo "admin ${id}";`,
        "public/style.css": "p {}",
        "public/.user.ini": "; hidden",
        "public/.well-known/security.txt": "contact",
        "public/uploads/photo.php": '<?php echo "ran";',
      };
      return site.publish(id, tree, "--web-root", "public");
    };
    const first = await publish(1);
    expect(first).toMatchObject({ check: "live" });
    expect(await web.get()).toBe(`code 1 / ${first.release}`);
    const second = await publish(2);
    expect(await web.get("/shop/tea?size=2")).toBe(`code 2 /shop/tea?size=2 ${second.release}`);
    expect(await web.get("/admin/")).toBe("admin 2");
    expect(await web.get("/.well-known/security.txt")).toBe("contact");
    expect(await ask(web, "/style.css")).toMatchObject({ body: "p {}", cache: "no-cache" });
    for (const path of ["/.user.ini", "/uploads/photo.php"]) expect((await ask(web, path)).status, path).toBe(404);
    expect(await web.get("/uploads/photo.php/more")).not.toContain("ran");
    expect(await site.rollback(2)).toMatchObject({ check: "live" });
    expect(await web.get()).toBe(`code 1 / ${first.release}`);
  });
});
