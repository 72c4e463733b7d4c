import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { webFiles } from "../../src/base/serving.ts";
import { expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite } from "../rig/pawl.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const singlePageApp = (id) => ({
  "public/index.html": `<script src="/app.js"></script>${id}`,
  "public/app.js": "the same in each release",
});
const isFile = (path) => existsSync(path) && statSync(path).isFile();

test("a release with nothing to say has no .pawl-web", async () => {
  const site = await makeLiveSite();
  const build = { "public/index.php": "", "public/lib": { link: "../lib" }, "lib/a.php": "" };
  await site.ship(1, build, "--web-root", "public", "--shared", "storage", "--writable", "var/cache");
  expect(readdirSync(site.path("current/public")).filter((name) => name.startsWith("."))).toEqual([]);
});

test("`written` has the files below shared and writable directories, by every way that leads to them", async () => {
  const site = await makeLiveSite();
  await site.as.deploy("mkdir shared shared/public; echo code >shared/public/settings.php");
  const build = {
    "public/index.php": "",
    "public/uploads-old/a.php": "",
    "public/storage": { link: "../storage/app/public" },
    "public/chain": { link: "storage" },
    "public/one.php": { link: "../storage/app/public/a.php" },
    "public/alias.php": { link: "settings.php" },
    "public/self": { link: "." },
    "public/loop": { link: "loop" },
    "public/var": { link: "../var" },
    "public/lib": { link: "../lib" },
    "lib/a.php": "",
    "lib/files": { link: "../public/uploads" },
    "var/a.php": "",
    "var/cache/built.php": "",
    "storage/app/public": {},
  };
  const shared = ["storage", "public/uploads", "public/settings.php", "var/cache/é [1]"];
  const writable = ["var/cache", "var/cache/deep", "public/new/tmp"];
  const flags = [...shared.map((path) => `--shared=${path}`), ...writable.map((path) => `--writable=${path}`)];
  await site.ship(1, build, "--web-root", "public", ...flags);
  await site.as.web("cd current/public; touch {storage,uploads,new/tmp,var/cache/{deep,'é [1]'}}/a.php");

  const written = ["storage", "chain", "uploads", "self/self/uploads", "new/tmp", "lib/files", "var/cache/deep"]
    .map((directory) => `${directory}/a.php`)
    .concat("one.php", "var/cache/built.php", "var/cache/é [1]/a.php");
  const code = [
    "index.php",
    "settings.php",
    "alias.php",
    "self/index.php",
    "uploads-old/a.php",
    "lib/a.php",
    "var/a.php",
  ];
  const paths = [...written, ...code];
  expect(paths.filter((path) => !isFile(site.path("current/public", path)))).toEqual([]);
  expect(paths.filter((path) => existsSync(site.path("current/public", webFiles.written, path)))).toEqual(written);
  await expectOutcome("done", site.run("verify"));
});

test.for([
  ["a directory", "true"],
  ["a link", "mkdir -p disk/a/b; rmdir releases; ln -s disk/a/b releases"],
])("where releases/ is %s, .pawl-web is outside the digest, and goes with its release", async ([, arrange]) => {
  const site = await makeLiveSite({ env: { PAWL_WEB_ROOT: "public", PAWL_SHARED: "public/uploads" } });
  await site.as.deploy(arrange);
  const build = site.build(singlePageApp(1));
  const passport = ["--passport", join(site.dir, "passport.json")];
  await expectOutcome("done", site.run("pack", build, "--pipeline-id", 1, ...passport));
  await expectOutcome("done", site.run("stage", build, ...passport));
  await expectOutcome("accepted", site.run("publish", ...passport));
  await site.as.web("printf photo >current/public/uploads/photo");

  for (const id of [2, 3, 4]) {
    const result = await expectOutcome("accepted", site.publish(id, singlePageApp(id)));
    expect([result.transfer.files_changed, warningsOf(result)]).toEqual([1, ""]);
  }
  await expectOutcome("rolled-back", site.rollback(4));
  expect(site.page(`public/${webFiles.singlePage}`)).toBe(singlePageApp(3)["public/index.html"]);
  expect(site.page(`public/${webFiles.written}/uploads/photo`)).toBe("photo");
  await expectOutcome("done", site.run("verify"));
  await expect.poll(site.remnants).toEqual([]);
  expect([site.kept(), site.rescued()]).toEqual([[3, 4], {}]);

  await site.as.deploy(`rm current/public/${webFiles.singlePage}`);
  await expectOutcome("unverified", site.run("verify"));
});

test("a preview has it too", async () => {
  const site = await makeSite({ init: false });
  await expectOutcome("done", site.run("init", "--previews", "--project", "test", "--generation", 0));
  const flags = ["--preview", "mr-1", "--web-root", "public", "--shared", "public/uploads"];
  await expectOutcome("accepted", site.publish(1, { ...singlePageApp(1), "public/uploads/seed": "seed" }, ...flags));
  const read = (path) => readFileSync(site.path("previews/mr-1/current/public", path), "utf8");
  expect(read(webFiles.singlePage)).toContain("<script");
  expect(read(`${webFiles.written}/uploads/seed`)).toBe("seed");
});

test("a build, a shared path or a writable path with that name is invalid", async () => {
  const site = await makeSite();
  const copied = { "index.html": "", ".pawl-web/1/old": "" };
  const { message } = await expectOutcome("invalid", site.publish(1, copied, "--allow", "**"));
  expect(message).toContain("--exclude /.pawl-web");
  for (const flag of ["--shared=.pawl-web/", "--writable=a/.pawl-web/1"]) {
    expect((await expectOutcome("invalid", site.publish(1, undefined, flag))).message).toContain("pawl keeps");
  }
  await expectOutcome("accepted", site.publish(1, copied, "--exclude", "/.pawl-web"));
});
