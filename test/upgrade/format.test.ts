import { readdirSync, readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { buildOf, commitOf, jobOf, layout } from "../fixtures/site.ts";
import { formatOf, versions } from "../fixtures/stored.ts";
import { expectOutcome } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makePreviews } from "../rig/previews.ts";
import { snapshot } from "../rig/snapshot.ts";
import { makeUserSite } from "../rig/users.ts";
import { oldRoots, openOldRoot } from "./old-root.ts";
import { askOldScript } from "./old-script.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("init makes a root of format 3, for a site and for previews", async () => {
  expect([await makeUserSite(), await makePreviews(makeUserSite)].map(formatOf)).toEqual([3, 3]);
});

test.for(oldRoots)("a root of %s, %s, keeps its format until a publish is accepted", async ([version, condition]) => {
  const site = await openOldRoot(version, condition);
  await site.publish(104);
  await site.settle();
  await site.unfreeze();
  expect(formatOf(site)).toBe(1);
  await expectOutcome("accepted", site.publish(111));
  expect(formatOf(site)).toBe(3);

  const metas = readdirSync(site.path(".pawl/meta")).filter((name) => name.endsWith(".meta"));
  const passports = metas.map((name) => JSON.parse(readFileSync(site.path(".pawl/meta", name, "passport.json"))));
  expect(passports.map(({ pipeline_id }) => pipeline_id)).toEqual(expect.arrayContaining([101, 111]));
  expect(new Set([...passports, ...site.journal()].map(({ format }) => format))).toEqual(new Set([1]));
});

describe.for(versions)("on a root of %s,", (version) => {
  const oldClick = { command: "publish", pipeline: 110, keep: 1 };

  test("no other command changes the format, or keeps that version's script out", async () => {
    const site = await openOldRoot(version);
    const vetoed = async () => {
      site.hook("before-switch", "exit 1");
      return site.publish(107).finally(() => site.as.root("rm hooks/before-switch"));
    };
    const commands = [
      ["done", () => site.run("freeze", "--reason", "test")],
      ["refused", () => site.publish(106)],
      ["done", () => site.run("approve", 106)],
      ["done", () => site.run("unfreeze")],
      ["done", () => site.job(jobOf(108), "stage", site.build(buildOf(108)), ...layout)],
      ["refused", () => site.publish(107, commitOf(103))],
      ["refused", vetoed],
      ["stale-rejected", () => site.publish(104)],
      ["already-live", () => site.publish(105)],
      ["accepted", () => site.publish(109, undefined, "--dry-run")],
      ["done", () => site.run("doctor")],
      ["rolled-back", () => site.rollback(105)],
      ["done", () => site.recover("keep")],
      ["done", () => site.run("init")],
      ["done", () => site.run("reset", "--expect-generation", 105, "--generation", 106, "--reason", "test")],
    ];
    for (const [outcome, run] of commands) {
      await expectOutcome(outcome, run());
      expect(formatOf(site), String(run)).toBe(1);
    }
    const back = { command: "rollback", expect: 102, to: 105, reason: '"test"' };
    expect(await askOldScript(version, site, back)).toMatchObject({ outcome: "rolled-back" });
  });

  test("a click is a publish too", async () => {
    const site = await openOldRoot(version);
    await expectOutcome("accepted", site.click());
    expect(formatOf(site)).toBe(3);
  });

  test("that version's script publishes and deletes while the format is its own", async () => {
    const site = await openOldRoot(version);
    expect(await askOldScript(version, site, oldClick)).toMatchObject({ outcome: "accepted" });
    await expect.poll(site.kept, { timeout: 60_000 }).toEqual([105, 110]);
  });

  test.for(versions)("after the first publish, the script of %s refuses by name and changes nothing", async (older) => {
    const site = await openOldRoot(version);
    await site.unfreeze();
    await expectOutcome("accepted", site.publish(106));
    const before = await snapshot(site.root);
    const reason = '"test"';
    for (const request of [
      oldClick,
      { command: "rollback", expect: 106, reason },
      { command: "recover", mode: "keep", reason },
      { command: "freeze", reason },
      { command: "init", generation: 200 },
    ]) {
      expect(await askOldScript(older, site, request)).toMatchObject({
        outcome: "refused",
        cause: "format",
        detail: "3",
      });
    }
    expect(await snapshot(site.root)).toEqual(before);
  });
});

const disk = { inodes: 1024 };

describe.for(["fillBlocks", "fillInodes"])("after %s", (fill) => {
  test.for(["settled", "published by the superuser"])("a root of 2.0.0, %s, rolls back", async (condition) => {
    const site = await openOldRoot("2.0.0", condition, { disk });
    await site.disk[fill]();
    await expectOutcome("rolled-back", site.rollback("current", "--to", 102));
    expect([site.page("public/index.html"), formatOf(site)]).toEqual(["page 102", 1]);
  });

  test.for(versions)("a publish fails on a root of %s, and a rollback still works", async (version) => {
    const site = await openOldRoot(version, "settled", { disk });
    await site.unfreeze();
    // 1.0.0 set nothing aside. Any switch does.
    if (version === "1.0.0") {
      for (const id of [102, 105]) await expectOutcome("rolled-back", site.rollback("current", "--to", id));
    }
    await site.disk[fill]();
    expect((await site.publish(106)).outcome).toMatch(/^(failed|refused)$/);
    await site.disk[fill]();
    await expectOutcome("rolled-back", site.rollback(105));
    expect([site.page("public/index.html"), formatOf(site)]).toEqual(["page 102", 1]);
  });
});

test("with no free inode, a root just as 1.0.0 left it rolls back", async () => {
  const site = await openOldRoot("1.0.0", "settled", { disk });
  await site.disk.fillInodes();
  await expectOutcome("rolled-back", site.rollback(105));
  expect([site.page("public/index.html"), formatOf(site)]).toEqual(["page 102", 1]);
});
