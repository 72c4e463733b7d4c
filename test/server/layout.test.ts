import { writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { serve } from "../rig/served.ts";
import { snapshot } from "../rig/snapshot.ts";
import { writeTree } from "../rig/tree.ts";

const app = (id) => ({ "public/index.html": `page ${id}`, "lib/app.php": "code" });

test("shared paths outlive releases, and only the web root is served", async () => {
  const site = await makeSite({ env: { PAWL_WEB_ROOT: "./public/", PAWL_SHARED: ".env, public/media/uploads" } });
  const nginx = await serve(site, "public");
  writeTree(site.path("shared"), { ".env": "secret" });
  expect(await site.publish(1, app(1))).toMatchObject({ outcome: "accepted", check: "live" });
  writeFileSync(site.path("current/public/media/uploads/photo"), "photo");
  for (const id of [2, 3, 4]) await site.publish(id, app(id), "--keep-releases", 1);
  expect(await site.rollback(4)).toMatchObject({ outcome: "rolled-back", check: "live" });
  expect(await nginx.get("/media/uploads/photo")).toBe("photo");
  expect(site.page(".env")).toBe("secret");
  expect((await site.run("verify")).outcome).toBe("done");
});

test.each([
  [["--shared", "../outside"], "stays inside"],
  [["--shared", "/etc"], "stays inside"],
  [["--shared", "lib/app.php"], "collides"],
  [["--shared", "lib/app.php/cache"], "collides"],
  [["--shared", "a", "--shared", "a/b"], "inside the shared path"],
  [["--shared", "settings.json"], "Create it"],
  [["--shared", ".env"], "would be served"],
  [["--web-root", "htdocs"], "not a directory"],
  [["--web-root", "lib/app.php"], "not a directory"],
])("%j is invalid before anything changes", async (flags, cause) => {
  const site = await makeSite();
  const before = await snapshot(site.root);
  expect(await site.publish(1, app(1), ...flags)).toMatchObject({
    outcome: "invalid",
    message: expect.stringContaining(cause),
  });
  expect(await snapshot(site.root)).toEqual(before);
});

test("a click with another layout than was staged is refused", async () => {
  const site = await makeSite();
  await site.run("stage", site.build(app(1)), "--pipeline-id", 1, "--web-root", "public");
  const click = (...flags) => site.run("publish", "--pipeline-id", 1, ...flags);
  expect(await click("--web-root", "lib")).toMatchObject({ outcome: "refused", cause: "layout" });
  expect(await click("--web-root", "public", "--shared", "uploads")).toMatchObject({
    outcome: "refused",
    cause: "layout",
  });
  expect((await click("--web-root", "public/")).outcome).toBe("accepted");
});

test.each(["g::rwx,o::r-x", "g::r-x,o::---"])("a default ACL of %s changes no mode", async (acl) => {
  const site = await makeSite();
  await execa("setfacl", ["-R", "-d", "-m", acl, site.root]);
  for (const id of [1, 2])
    expect((await site.publish(id, { ...app(id), "assets/app.js": "" })).outcome).toBe("accepted");
  expect((await execa("find", [site.path("current/"), "-printf", "%y%m\\n"])).stdout).toMatch(
    /^((d755|f644|f444)\n?)+$/,
  );
  expect((await site.rollback(2)).outcome).toBe("rolled-back");
});

test("an adopted copy can be served: by its modes, and through its links", async () => {
  const site = await makeSite({ init: false });
  const old = site.build({
    "www/index.html": "old",
    "www/private": "",
    "www/media": { link: "../media" },
    "media/photo": "photo",
  });
  await execa("chmod", ["-R", "u=rwX,g=rX,o=", old]);
  await execa("chmod", ["600", `${old}/www/private`]);
  await site.run("init", "--project", "test", "--generation", 1, "--adopt", `${old}/www`);
  const modes = await execa("stat", ["-c", "%a", "./", "index.html", "private"], { cwd: site.path("current") });
  expect(modes.stdout.split("\n")).toEqual(["755", "644", "600"]);
  expect(site.page("media/photo")).toBe("photo");
});
