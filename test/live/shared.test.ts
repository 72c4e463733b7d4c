import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { app, expectOutcome, filesBelow, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { snapshot } from "../rig/snapshot.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("the web server's user can save an upload to a shared directory that pawl makes", async () => {
  const site = await makeLiveSite({ ssh: true });
  await site.ship(1, {}, "--shared", "public/media");
  await site.as.web("printf photo >current/public/media/photo.jpg");
  await site.ship(2, {}, "--shared", "public/media");
  expect(site.page("public/media/photo.jpg")).toBe("photo");
});

test("a shared directory that is there already keeps its group and mode", async () => {
  const site = await makeLiveSite();
  await site.as.deploy("mkdir shared; mkdir -m 700 shared/uploads");
  const { gid, mode } = statSync(site.path("shared/uploads"));
  await site.ship(1, { "uploads/seed": "" }, "--shared", "uploads");
  expect(statSync(site.path("shared/uploads"))).toMatchObject({ gid, mode });
  expect(filesBelow(site.path("shared"))).toEqual({});
});

describe("a build's directory at a shared path", () => {
  const storage = (text) => ({
    "storage/logs/app.log": text,
    "storage/views": {},
    "vendor/acme/storage/disk.php": "code",
  });

  test("seeds the shared one once, and is left out from then on, with a line in the log", async () => {
    const site = await makeLiveSite();
    await site.ship(1, storage("seed"), "--shared", "storage");
    await site.as.web("cd current/storage; printf ', and more' >>logs/app.log; printf compiled >views/home");
    await expectOutcome("done", site.run("verify"));

    const { stderr } = await site.ship(2, { ...storage("later"), "storage/new": "" }, "--shared", "storage");
    expect(stderr).toContain("storage");
    expect(site.page("vendor/acme/storage/disk.php")).toBe("code");
    await expectOutcome("rolled-back", site.rollback(2));
    for (const id of [3, 4]) await site.ship(id, {}, "--shared", "storage");
    expect(filesBelow(site.path("shared/storage"))).toEqual({
      "logs/app.log": "seed, and more",
      "views/home": "compiled",
    });
    expect(site.rescued()).toEqual({});
  });

  test("seeds it again, whole, if it has gone missing", async () => {
    const site = await makeLiveSite();
    await site.ship(1, storage("seed"), "--shared", "storage");
    await site.as.deploy("rm -r shared/storage");
    await site.ship(2, storage("seed"), "--shared", "storage");
    expect(site.page("storage/logs/app.log")).toBe("seed");
  });

  test("seeds it with a copy of what earlier releases published there", async () => {
    const site = await makeLiveSite();
    await site.ship(1, storage("seed"));
    expect(warningsOf(await site.ship(2, storage("seed"), "--shared", "storage"))).toBe("");
    await site.as.web("printf more >>current/storage/logs/app.log");
    await expectOutcome("rolled-back", site.rollback(2));
    expect(site.page("storage/logs/app.log")).toBe("seed");
  });

  test("seeds nothing in a dry run or for a stale pipeline, and fits a passport and a click", async () => {
    const site = await makeLiveSite();
    await site.ship(2);
    const build = site.build(app(3, storage("seed")));
    const flags = ["--shared", "storage"];
    await expectOutcome("stale-rejected", site.run("publish", build, "--pipeline-id", 1, ...flags));
    await expectOutcome("accepted", site.run("publish", build, "--pipeline-id", 3, "--dry-run", ...flags));
    expect(existsSync(site.path("shared/storage"))).toBe(false);

    const passport = ["--passport", join(site.dir, "passport.json")];
    await expectOutcome("done", site.run("pack", build, "--pipeline-id", 3, ...passport));
    await expectOutcome("done", site.run("stage", build, ...passport, ...flags));
    await expectOutcome("accepted", site.run("publish", ...passport, ...flags));
    expect(site.page("storage/logs/app.log")).toBe("seed");
    await expectOutcome("already-live", site.run("publish", build, ...passport, ...flags));
  });
});

test("a build's file at a shared path is invalid, and the advised glob leaves out nothing else", async () => {
  const site = await makeLiveSite();
  writeTree(site.path("shared"), { "config.php": "the server's" });
  const files = { "config.php": "built", "vendor/acme/config.php": "code" };
  const { message } = await expectOutcome("invalid", site.publish(1, app(1, files), "--shared", "config.php"));
  const [, glob] = /--exclude ['"]?([^\s'"]*php)/.exec(message);
  await site.ship(1, files, "--shared", "config.php", "--exclude", glob);
  expect([site.page("config.php"), site.page("vendor/acme/config.php")]).toEqual(["the server's", "code"]);
});

describe("a publish that leaves out a shared path of the live release", () => {
  const both = ["--shared", "uploads", "--shared", "var/my data"];

  test("is invalid before anything changes, unless it is allowed", async () => {
    const site = await makeLiveSite();
    await site.ship(1, {}, ...both);
    const before = await snapshot(site.root);
    for (const flags of [["--dry-run"], [], ["--allow", "/other"]]) {
      const { message } = await expectOutcome("invalid", site.publish(2, app(2), ...flags));
      expect(message).toContain(`--shared uploads --shared '["var/my data"]'`);
      expect(message).toContain("--allow /uploads --allow '/var/my data'");
    }
    await expectOutcome("invalid", site.stage(2, {}, "--shared", "uploads"));
    expect(await snapshot(site.root)).toEqual(before);
    await site.ship(2, {}, "--shared", "uploads", "--shared", "var");
    await site.stage(3, {}, "--allow", "/uploads", "--allow", "v*");
    await expectOutcome("accepted", site.click(3));
  });

  test("is invalid at the click, if the live release has gained the path since", async () => {
    const site = await makeLiveSite();
    await site.stage(2);
    await site.ship(1, {}, "--shared", "uploads");
    await expectOutcome("invalid", site.click(2));
    await expectOutcome("accepted", site.click(2, "--allow", "/uploads"));
  });

  test("is invalid on a site that Capistrano left", async () => {
    const site = await makeLiveSite({ init: false });
    await site.as.deploy(`mkdir -p shared/uploads releases/20240101; cd releases/20240101; echo old >index.html
      ln -s ${site.root}/shared/uploads uploads; ln -s ${site.root}/shared/gone dangling; ln -s $PWD ../../current`);
    await expectOutcome("done", site.run("init", "--project", "test", "--generation", 1));
    expect((await expectOutcome("invalid", site.publish(2, app(2)))).message).toMatch(/--shared uploads$/m);
    await site.ship(2, {}, "--shared", "uploads");
  });
});

test("a shared directory that has gone from under the live release is named", async () => {
  const site = await makeLiveSite();
  await site.ship(1, {}, "--shared", "data");
  await site.as.deploy("mv shared shared.bak");
  expect((await expectOutcome("failed", site.run("doctor"))).message).toMatch(/links to "data"/);
  expect(warningsOf(await site.ship(2, {}, "--shared", "data"))).toContain("made anew");
});
