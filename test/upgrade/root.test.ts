import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { buildOf, commitOf, jobOf, layout } from "../fixtures/1.0.0/site.ts";
import { expectOutcome, filesBelow, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { pawl } from "../rig/pawl.ts";
import { serve } from "../rig/served.ts";
import { snapshot } from "../rig/snapshot.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const fixture = join(import.meta.dirname, "../fixtures/1.0.0");

/** The root that 1.0.0 wrote; make.ts there tells its story. */
async function openOldRoot(options) {
  const site = await makeLiveSite({ frozen: readFileSync(join(fixture, "root.jsonl"), "utf8"), keep: 10, ...options });
  const job = (variables, ...args) => pawl(args, { env: { ...site.env, ...variables } });
  const publish = (id, commit, ...flags) =>
    job(jobOf(id, commit), "publish", site.build(buildOf(id)), ...layout, ...flags);
  return { ...site, job, publish, nameOf: (id) => site.as.deploy(`cd releases; echo ${id}-*`) };
}

test("status, history, verify and doctor see all of it, and write nothing", async () => {
  const site = await openOldRoot();
  const before = await snapshot(site.root);
  const status = await expectOutcome("done", site.run("status"));
  expect(status).toMatchObject({ state: "settled", generation: 105, frozen: false, project: "gitlab.example.com/42" });
  expect(status.rollback_target).toMatch(/^102-/);
  const roles = {
    106: "staged",
    105: "live",
    104: "rolled-back",
    103: "rolled-back",
    102: "previous",
    101: "previous",
  };
  expect(status.releases).toMatchObject(
    [106, 105, 104, 103, 102, 101].map((id) => ({ pipeline_id: id, role: roles[id], commit: commitOf(id) })),
  );
  expect((await site.run("history")).entries).toEqual(site.journal());
  await serve(site, "public");
  expect(await site.run("verify")).toMatchObject({ outcome: "done", check: "live" });
  await expectOutcome("done", site.run("doctor"));
  expect(await snapshot(site.root)).toEqual(before);
});

test("its order holds, and its journal only grows", async () => {
  const site = await openOldRoot();
  const journal = site.journal();
  await expectOutcome("stale-rejected", site.publish(104));
  await expectOutcome("already-live", site.publish(105));
  const next = await expectOutcome("accepted", site.publish(108));
  expect(next.transfer.files_changed).toBe(2);
  expect(warningsOf(next)).toBe("");
  expect(site.journal().slice(0, journal.length)).toEqual(journal);
});

test("its staged release can be clicked", async () => {
  const site = await openOldRoot();
  const nginx = await serve(site, "public");
  expect(await site.job(jobOf(106), "publish", ...layout)).toMatchObject({ outcome: "accepted", check: "live" });
  const pages = ["/", "/assets/app-105.js", "/uploads/photo.txt"].map(nginx.get);
  expect(await Promise.all(pages)).toEqual(["page 106", "script 105", "a visitor's photo"]);
  await expectOutcome("done", site.run("verify"));
});

test("each of its earlier releases can be rolled back to", async () => {
  const site = await openOldRoot();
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
  const site = await openOldRoot();
  const publish = (tree) =>
    site.run("publish", site.build(tree), "--passport", join(fixture, "passport-107.txt"), ...layout);
  await expectOutcome("invalid", publish(buildOf(108)));
  await expectOutcome("accepted", publish(buildOf(107)));
  expect((await site.run("status")).releases[0]).toMatchObject({
    pipeline_id: 107,
    role: "live",
    commit: commitOf(107),
  });
});

test("strays in its releases block no rollback and are rescued, and the rest is deleted", async () => {
  const site = await openOldRoot();
  const [first, second] = [await site.nameOf(101), await site.nameOf(102)];
  await site.openToWeb("releases/*/logs");
  await site.as.web(`printf one >releases/${first}/logs/error_log; printf two >releases/${second}/logs/error_log`);
  await expectOutcome("rolled-back", site.rollback(105));
  for (const id of [107, 108]) await expectOutcome("accepted", site.publish(id, undefined, "--keep-releases", 1));
  expect([site.kept(), site.remnants()]).toEqual([[107, 108], []]);
  expect(site.rescued()).toEqual({ [`${first}/logs/error_log`]: "one", [`${second}/logs/error_log`]: "two" });
  expect(filesBelow(site.path("shared"))).toEqual({
    ".env": "APP_KEY=example",
    "public/uploads/photo.txt": "a visitor's photo",
  });
});

test("a hook cannot reach the live release through the inodes that 1.0.0 shared", async () => {
  const site = await openOldRoot();
  expect(statSync(site.path("current/conf/app.ini")).nlink).toBe(6);
  site.hook("before-switch", 'echo changed >"$PAWL_RELEASE_DIR/conf/app.ini"; exit 1');
  await expectOutcome("refused", site.job(jobOf(106), "publish"));
  await expectOutcome("refused", site.rollback(105));
  expect(site.page("conf/app.ini")).toBe("debug = off");
});

test("a commit that a person rolled back stays out, even once its release is gone", async () => {
  const site = await openOldRoot({ keep: 1 });
  await expectOutcome("refused", site.publish(107, commitOf(103)));
  await expectOutcome("accepted", site.publish(108));
  expect(site.kept()).not.toContain(103);
  await expectOutcome("refused", site.publish(109, commitOf(103)));
});

test("if its journal is lost, its releases are kept as if they had been live", async () => {
  const site = await openOldRoot();
  rmSync(site.path("journal.jsonl"));
  await expectOutcome("done", site.recover("keep"));
  await expectOutcome("accepted", site.publish(107));
  expect(site.kept()).toEqual(expect.arrayContaining([101, 102, 103, 104, 105, 107]));
  await expectOutcome("rolled-back", site.rollback(107, "--to", 102));
});
