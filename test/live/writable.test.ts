import { statSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { serve } from "../rig/served.ts";
import { snapshot } from "../rig/snapshot.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("an app may rewrite the built files of a writable path, and that reaches no other release", async () => {
  const site = await makeLiveSite({ ssh: true });
  const nginx = await serve(site);
  const pages = { "pages/blog/post.html": "as built", "pages/gone.html": "as built" };
  const ship = (id) => site.ship(id, pages, "--writable", "pages");
  await ship(1);
  await site.as.web(`cd current/pages; umask 002; printf regenerated >blog/post.html; rm gone.html
    mkdir blog/new; printf regenerated >blog/new/post.html`);
  await expectOutcome("done", site.run("verify"));

  expect(warningsOf(await ship(2))).toBe("");
  expect([await nginx.get("/pages/blog/post.html"), await nginx.get("/pages/gone.html")]).toEqual([
    "as built",
    "as built",
  ]);
  await expectOutcome("rolled-back", site.rollback(2));
  expect(await nginx.get("/pages/blog/post.html")).toBe("regenerated");
});

test("writable paths are made if missing, for the root's group, and are deleted with their release", async () => {
  const site = await makeLiveSite();
  const paths = ["var/cache", "[t]mp *", "uploads"];
  await site.ship(1, {}, "--writable", "./var/cache/", "--writable", JSON.stringify(paths.slice(1)));
  for (const path of paths) {
    expect(statSync(site.path("current", path)).gid).toBe(webUid);
    await site.as.web(`cd 'current/${path}'; umask 002; mkdir deep; echo cached >deep/file`);
  }
  for (const path of [".", "var", "conf"])
    await expect(site.as.web(`touch current/${path}/file`)).rejects.toThrow("denied");
  await site.shipAll(2, 3);
  expect([site.kept(), site.remnants(), site.rescued()]).toEqual([[2, 3], [], {}]);
});

test("a writable path covers no name that only looks like it", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1, {}, "--writable", "cache", "--writable", '["t*"]');
  await site.as.deploy(
    "cd current; mkdir cache2 conf/cache tmp; printf kept | tee cache.db {cache2,conf/cache,tmp}/file",
  );
  await site.shipAll(2, 3);
  expect(Object.keys(site.rescued(release)).sort()).toEqual(["cache.db", "cache2/file", "conf/cache/file", "tmp/file"]);
});

test("a path that is the whole release, leaves it, is a file or crosses a link is invalid", async () => {
  const site = await makeLiveSite();
  const before = await snapshot(site.root);
  const build = app(1, { door: { link: "conf" } });
  const paths = [
    ".",
    "./",
    "conf/..",
    "../other",
    "/tmp",
    "index.html",
    "index.html/x",
    "door",
    "door/x",
    "data",
    "data/x",
  ];
  for (const path of paths) {
    const { outcome, message } = await site.publish(1, build, "--shared", "data", "--writable", path);
    expect([path, outcome, message]).toEqual([path, "invalid", expect.stringContaining("writable")]);
  }
  expect(await snapshot(site.root)).toEqual(before);
  await expectOutcome("accepted", site.publish(1, build, "--shared", "data", "--writable", "conf"));
});

test("writable paths are fixed at upload", async () => {
  const site = await makeLiveSite();
  await site.stage(1, {}, "--writable", "cache");
  expect((await expectOutcome("refused", site.click(1, "--writable", "other"))).message).toContain("writable");
  await expectOutcome("accepted", site.click(1));
  await site.as.web("touch current/cache/file");
  await expectOutcome("done", site.run("verify"));
});

test("a writable path stays so from its stage to its click", async () => {
  const site = await makeLiveSite();
  const flags = ["--writable", "cache"];
  await site.stage(2, { "cache/page": "as built" }, ...flags);
  await site.ship(1);
  await expectOutcome("accepted", site.click(2, ...flags));
  await site.as.web("echo regenerated | tee current/cache/{page,new}");
  await expectOutcome("done", site.run("verify"));
});

test("a deploy user who is not in the root's group can still publish writable and shared paths", async () => {
  const site = await makeLiveSite();
  await site.as.root("chgrp 0 .");
  await site.ship(1, {}, "--writable", "cache", "--shared", "data");
  await site.as.deploy("touch current/{cache,data}/file");
});

test.for([
  ["rewrites", "echo own >own; echo compiled >cache/page; touch -d @1700000000 cache/page"],
  ["deletes", "rm cache/page"],
])("a built file that before-switch %s in a writable path is sent again, and only that", async ([, work]) => {
  const site = await makeLiveSite();
  site.hook("before-switch", `cd "$PAWL_RELEASE_DIR" && grep -x built cache/page && { ${work}; }`);
  const ship = (id) => site.ship(id, { "cache/page": "built", "cache/same": "same" }, "--writable", "cache");
  await ship(1);
  const second = await ship(2);
  expect([warningsOf(second), second.transfer.files_changed]).toEqual(["", 2]);
});

test("verify passes while the site makes and removes directories in a writable path", async () => {
  const site = await makeLiveSite();
  await site.ship(1, {}, "--writable", "cache");
  const busy = site.as.deploy("until [[ -e stop ]]; do mkdir -p current/cache/{1..40}/a; rm -r current/cache/*; done");
  const outcomes = [];
  for (let run = 0; run < 3; run++) outcomes.push((await site.run("verify")).outcome);
  await site.as.deploy("touch stop");
  await busy;
  expect(outcomes).toEqual(["done", "done", "done"]);
});

test.for(["--shared", "--writable"])("%s takes no pattern from a YAML list either", async (flag) => {
  const site = await makeLiveSite();
  expect((await expectOutcome("invalid", site.stage(1, {}, flag, '["uploads/*"]'))).message).toContain("pattern");
});
