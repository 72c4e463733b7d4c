import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { startPhpFpm } from "../rig/php-fpm.ts";
import { serveAt } from "./rig.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const owners = `add_header X-Mine yes always;
  location /admin/ { allow 127.0.0.1; deny all; try_files $uri @site; }
  location = /login.php { allow 127.0.0.1; deny all; try_files $uri @site; }
  location /assets/ { expires 7d; try_files $uri @site; }
  location /bare/ { expires 7d; }
  location /closed/ { return 404; }`;

test("the owner's locations serve a static site's pages and old chunks, and no script's source", async () => {
  const { get, publish } = await serveAt("nginx", "http://example.com:PORT", { owners });
  const tree = Object.fromEntries(
    [
      "index.html",
      "admin/index.html",
      "admin/a.html",
      "admin/b/index.html",
      "assets/a.css",
      "bare/a.php",
      "closed/a.html",
    ].map((path) => [path, path]),
  );
  await publish(1, { ...tree, "assets/a-B7xK2mQ9.js": "old" });
  await publish(2, tree);
  for (const [path, answer] of [
    ["/admin/", { body: "admin/index.html", "x-mine": "yes" }],
    ["/admin/a", { body: "admin/a.html" }],
    ["/admin/b", { location: "/admin/b/" }],
    ["/assets/a.css", { "cache-control": "max-age=604800" }],
    ["/assets/a-B7xK2mQ9.js", { body: "old" }],
    ["/bare/a.php", { status: 404 }],
    ["/closed/a", { status: 404 }],
  ]) {
    expect.soft(await get(path), path).toMatchObject(answer);
  }
  for (const path of ["/admin/", "/admin/a"]) expect((await get(path, { address: "::1" })).status).toBe(403);
});

test("the owner's locations guard PHP's scripts, and never send their source", async () => {
  const { socket } = await startPhpFpm();
  const { get, publish } = await serveAt("nginx", "http://example.com:PORT", {
    owners,
    kind: "php",
    phpSocket: socket,
  });
  const scripts = ["index.php", "login.php", "admin/index.php", "bare/index.php", "bare/a.PHP", "closed/index.php"];
  await publish(1, Object.fromEntries(scripts.map((path) => [path, `<?php echo "ran ${path}";`])));
  for (const [path, script] of [
    ["/login.php", "login.php"],
    ["/admin/", "admin/index.php"],
    ["/admin/index.php", "admin/index.php"],
    ["/admin/route", "index.php"],
  ]) {
    expect.soft(await get(path), path).toMatchObject({ body: `ran ${script}`, "x-mine": "yes" });
    expect.soft((await get(path, { address: "::1" })).status, path).toBe(403);
  }
  for (const path of ["/bare/", "/bare/index.php", "/bare/a.PHP", "/closed/", "/closed/index.php"]) {
    expect.soft((await get(path)).body, path).not.toContain("ran");
  }
});
