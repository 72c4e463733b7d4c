import { beforeEach, describe, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { startPhpFpm } from "../rig/php-fpm.ts";
import { serveAt, servers } from "./rig.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const script = (name) => `<?php echo "${name} $_SERVER[SCRIPT_NAME] ", $_SERVER["PATH_INFO"] ?? "";`;

async function servePhp(server) {
  // Without these, PHP would hide a block that gives it the link by looking at the files again.
  const { socket } = await startPhpFpm(
    "php_admin_value[opcache.validate_timestamps] = 0\nphp_admin_value[opcache.file_update_protection] = 0",
  );
  return serveAt(server, "http://example.com:PORT", { kind: "php", webRoot: "public", phpSocket: socket });
}

describe.each(servers)("%s", (server) => {
  test("the live release's code runs from the first request", async () => {
    const { get, site } = await servePhp(server);
    expect(await get("/index.php")).toMatchObject({ status: 503 });
    const publish = (id) => {
      const tree = {
        "app.php": `<?php echo "code ${id} $_SERVER[REQUEST_URI] ", basename(dirname($_SERVER["DOCUMENT_ROOT"]));`,
        "public/index.php": '<?php require __DIR__ . "/../app.php";',
        [`public/build/app-B7xK2mQ${id}.js`]: `script ${id}`,
      };
      return site.publish(id, tree, "--web-root", "public");
    };
    const first = await publish(1);
    expect((await get("/")).body).toBe(`code 1 / ${first.release}`);
    const second = await publish(2);
    expect((await get("/shop/tea?size=2")).body).toBe(`code 2 /shop/tea?size=2 ${second.release}`);
    expect((await get("/build/app-B7xK2mQ1.js")).body).toBe("script 1");
    await site.rollback(2);
    expect((await get("/")).body).toBe(`code 1 / ${first.release}`);
    expect((await get("/build/app-B7xK2mQ2.js")).body).toBe("script 2");
  });

  test("the table of requests holds", async () => {
    const { get, publish, web } = await servePhp(server);
    await publish(1, {
      "index.php": script("front"),
      "update.php": script("update"),
      "admin/index.php": script("admin"),
      "docs/index.html": "docs",
      "images/a.txt": "a",
      "style.css": "p {}",
      "app.mjs": "1",
      "_astro/a.js": "1",
      ".user.ini": "; hidden",
      ".well-known/security.txt": "contact",
      "Source.PHP": script("source"),
      "headers.php": '<?php header("X-Long: " . str_repeat("a", 9000)); header("Cache-Control: private"); echo "sent";',
      "size.php": '<?php echo strlen(file_get_contents("php://input"));',
      "host.php": '<?php echo $_SERVER["HTTP_HOST"];',
    });
    const front = { status: 200, body: "front /index.php " };
    for (const [path, answer, options] of [
      ["/", front],
      ...["/shop", "/images", "/images/", "/gone.php", "/made-B7xK2mQ9.js"].map((path) => [path, front]),
      ["/index.php/shop", { body: "front /index.php /shop" }],
      ["/update.php/step2", { body: "update /update.php /step2" }],
      ["/update.php/a%20b+c", { body: "update /update.php /a b+c" }],
      ["/admin/", { body: "admin /admin/index.php " }],
      ["/admin?a=1", { location: "/admin/?a=1" }],
      ["/docs/", { body: "docs" }],
      ["/style.css", { body: "p {}", "cache-control": "no-cache" }],
      ["/app.mjs", { "content-type": expect.stringMatching(/javascript/) }],
      ["/_astro/a.js", { "cache-control": "max-age=31536000, immutable" }],
      ["/.user.ini", { status: 404 }],
      ["/.well-known/security.txt", { body: "contact" }],
      ["/Source.PHP", { body: expect.not.stringContaining("<?php") }],
      ["/headers.php", { body: "sent", "cache-control": "private" }],
      ["/size.php", { body: "1500000" }, { method: "POST", body: Buffer.alloc(1_500_000) }],
      ["/gone.php", front, { method: "POST", body: "a=1" }],
      ["/host.php", { body: `example.com:${web.port}` }],
    ]) {
      for (const address of ["127.0.0.1", "::1"]) {
        expect.soft(await get(path, { address, ...options }), path).toMatchObject({ "pawl-block": "php", ...answer });
      }
    }
  });

  test("no script runs below a shared or writable path, whatever its name and however it is reached", async () => {
    const { get, site } = await servePhp(server);
    await site.as.deploy(`mkdir -p shared/public; echo '${script("settings")}' > shared/public/settings.php`);
    const tree = {
      "public/index.php": script("front"),
      "public/content/tool.php": script("tool"),
      "public/storage": { link: "../storage/app/public" },
      "public/self": { link: "." },
      "public/uploads/a.txt": "a",
      "storage/app/public/a.txt": "a",
    };
    const flags = ["--web-root", "public", "--writable", "public/my cache"];
    for (const path of ["public/content/media", "storage", "public/settings.php"]) flags.push("--shared", path);
    expect(await site.publish(1, tree, ...flags)).toMatchObject({ outcome: "accepted" });
    for (const place of ["content/media", "storage", "my cache", "uploads"]) {
      await site.as.deploy(`cd "current/public/${place}"; mkdir -p a/b
        for name in x.php x.PHP index.php a/b/index.php photo.jpg; do echo '<?php echo "r", "an";' > $name; done`);
      for (const path of ["x.php", "x.PHP", "x.php/more", "x.php/y.php", "", "a/b/", "a/b/index.php", "a//b/./"]) {
        const { status, body } = await get(encodeURI(`/${place}/${path}`));
        expect.soft([status, body.includes("ran")], `${place}/${path}`).toEqual([404, false]);
      }
      expect((await get(encodeURI(`/${place}/photo.jpg/x.php`))).body).not.toContain("ran");
      expect((await get(encodeURI(`/${place}/photo.jpg`))).body).toContain("<?php");
      expect((await get(encodeURI(`/${place}/thumbnail.jpg`))).body).toContain("front");
    }
    for (let rounds = 1; rounds <= 41; rounds++) {
      expect((await get(`${"/self".repeat(rounds)}/content/media/x.php`)).body, `${rounds}`).not.toContain("ran");
    }
    expect((await get("/content/tool.php")).body).toContain("tool");
    expect((await get("/settings.php")).body).toContain("settings");
  });
});
