import { rmSync, statSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { buildOf, commitOf, jobOf, layout } from "../fixtures/site.ts";
import { fixturePath, versions } from "../fixtures/stored.ts";
import { expectOutcome, filesBelow, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { serve } from "../rig/served.ts";
import { snapshot } from "../rig/snapshot.ts";
import { openOldRoot } from "./old-root.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("status, history, verify and doctor see all of the root of 1.0.0, and write nothing", async () => {
  const site = await openOldRoot("1.0.0");
  const before = await snapshot(site.root);
  const status = await expectOutcome("done", site.run("status"));
  expect(status).toMatchObject({ state: "settled", generation: 105, frozen: false, project: "gitlab.example.com/42" });
  expect(status.rollback_target).toMatch(/^102-/);
  const roles = {
    110: "staged",
    105: "live",
    104: "rolled-back",
    103: "rolled-back",
    102: "previous",
    101: "previous",
  };
  expect(status.releases).toMatchObject(
    [110, 105, 104, 103, 102, 101].map((id) => ({ pipeline_id: id, role: roles[id], commit: commitOf(id) })),
  );
  expect((await site.run("history")).entries).toEqual(site.journal());
  await serve(site, "public");
  expect(await site.run("verify")).toMatchObject({ outcome: "done", check: "live" });
  await expectOutcome("done", site.run("doctor"));
  expect(await snapshot(site.root)).toEqual(before);
});

test("its order holds, and its journal only grows", async () => {
  const site = await openOldRoot("1.0.0");
  const journal = site.journal();
  await expectOutcome("stale-rejected", site.publish(104));
  await expectOutcome("already-live", site.publish(105));
  const next = await expectOutcome("accepted", site.publish(112));
  expect(next.transfer.files_changed).toBe(2);
  expect(warningsOf(next)).toBe("");
  expect(site.journal().slice(0, journal.length)).toEqual(journal);
});

test("its staged release can be clicked", async () => {
  const site = await openOldRoot("1.0.0");
  const nginx = await serve(site, "public");
  expect(await site.job(jobOf(110), "publish", ...layout)).toMatchObject({ outcome: "accepted", check: "live" });
  const pages = ["/", "/assets/app-105.js", "/uploads/photo.txt"].map(nginx.get);
  expect(await Promise.all(pages)).toEqual(["page 110", "script 105", "a visitor's photo"]);
  await expectOutcome("done", site.run("verify"));
});

test("each of its earlier releases can be rolled back to", async () => {
  const site = await openOldRoot("1.0.0");
  const nginx = await serve(site, "public");
  for (const [from, to, ...flags] of [
    [105, 102],
    [102, 101],
    [101, 103, "--to", 103],
    [103, 104, "--to", 104],
  ]) {
    expect(await site.rollback(from, ...flags)).toMatchObject({
      outcome: "rolled-back",
      check: "live",
      generation: 105,
    });
    expect(await nginx.get()).toBe(`page ${to}`);
  }
  await expectOutcome("done", site.run("verify"));
});

test("a passport that it packed publishes its own build, and no other", async () => {
  const site = await openOldRoot("1.0.0");
  const publish = (tree) =>
    site.run("publish", site.build(tree), "--passport", fixturePath("1.0.0", "passport-111.txt"), ...layout);
  await expectOutcome("invalid", publish(buildOf(112)));
  await expectOutcome("accepted", publish(buildOf(111)));
  expect((await site.run("status")).releases[0]).toMatchObject({
    pipeline_id: 111,
    role: "live",
    commit: commitOf(111),
  });
});

test("strays in its releases block no rollback and are rescued, and the rest is deleted", async () => {
  const site = await openOldRoot("1.0.0");
  const [first, second] = [site.nameOf(101), site.nameOf(102)];
  await site.openToWeb("releases/*/logs");
  await site.as.web(`printf one >releases/${first}/logs/error_log; printf two >releases/${second}/logs/error_log`);
  await expectOutcome("rolled-back", site.rollback(105));
  for (const id of [111, 112]) await expectOutcome("accepted", site.publish(id, undefined, "--keep-releases", 1));
  expect([site.kept(), site.remnants()]).toEqual([[111, 112], []]);
  expect(site.rescued()).toEqual({
    [`${first}/logs/stray.log`]: "a stray",
    [`${first}/logs/error_log`]: "one",
    [`${second}/logs/error_log`]: "two",
  });
  expect(filesBelow(site.path("shared"))).toEqual({
    ".env": "APP_KEY=example",
    "public/uploads/photo.txt": "a visitor's photo",
  });
});

test("a hook cannot reach the live release through the inodes that 1.0.0 shared", async () => {
  const site = await openOldRoot("1.0.0");
  expect(statSync(site.path("current/conf/app.ini")).nlink).toBe(6);
  site.hook("before-switch", 'echo changed >"$PAWL_RELEASE_DIR/conf/app.ini"; exit 1');
  await expectOutcome("refused", site.job(jobOf(110), "publish"));
  await expectOutcome("refused", site.rollback(105));
  expect(site.page("conf/app.ini")).toBe("debug = off");
});

test.for(versions)(
  "a commit that a person rolled back under %s stays out, even once its release is gone",
  async (version) => {
    const site = await openOldRoot(version, "settled", { keep: 1 });
    await site.unfreeze();
    await expectOutcome("refused", site.publish(111, commitOf(103)));
    await expectOutcome("accepted", site.publish(112));
    expect(site.kept()).not.toContain(103);
    await expectOutcome("refused", site.publish(113, commitOf(103)));
  },
);

test.for(versions)("if the journal of %s is lost, its releases are kept as if they had been live", async (version) => {
  const site = await openOldRoot(version);
  const past = site.kept().filter((id) => id !== 110);
  await site.unfreeze();
  rmSync(site.path("journal.jsonl"));
  await expectOutcome("done", site.recover("keep"));
  await expectOutcome("accepted", site.publish(111));
  expect(site.kept()).toEqual(expect.arrayContaining([...past, 111]));
  await expectOutcome("rolled-back", site.rollback(111, "--to", 102));
});
