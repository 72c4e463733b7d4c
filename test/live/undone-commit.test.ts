import { beforeEach, describe, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { pawl } from "../rig/pawl.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const [good, bad, other] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const clicked = { CI_JOB_MANUAL: "true" };

async function makeCiSite() {
  const site = await makeLiveSite();
  const job = (id, commit, args, env) =>
    pawl(args, { env: { ...site.env, CI_PIPELINE_ID: `${id}`, CI_COMMIT_SHA: commit, ...env } });
  const push = (id, commit, env, ...flags) => job(id, commit, ["publish", site.build(app(id)), ...flags], env);
  await expectOutcome("accepted", push(110, good));
  return { ...site, job, push };
}

async function undoBadCommit() {
  const site = await makeCiSite();
  await expectOutcome("accepted", site.push(111, bad));
  await expectOutcome("rolled-back", site.job(111, bad, ["rollback", "--reason", "broken"], clicked));
  return site;
}

describe("a commit that a person rolled back", () => {
  test("is refused to a job that nobody clicked, long after its release has gone", async () => {
    const site = await undoBadCommit();
    await expectOutcome("refused", site.push(112, bad, {}, "--dry-run"));
    const result = await site.push(112, bad);
    expect(result).toMatchObject({ outcome: "refused", exitCode: 81, generation: 111 });
    for (const word of [bad.slice(0, 8), "approve"]) expect(result.message).toContain(word);
    expect(site.page()).toBe("page 110");
    expect(site.journal().at(-1)).toMatchObject({ outcome: "refused", pipeline_id: 112 });

    for (const id of [113, 114]) await expectOutcome("accepted", site.push(id, other));
    expect(site.kept()).toEqual([113, 114]);
    await expectOutcome("refused", site.push(115, bad));
  });

  test("can be staged, goes live by a click alone, and is free from then on", async () => {
    const site = await undoBadCommit();
    await expectOutcome("done", site.job(112, bad, ["stage", site.build(app(112))]));
    await expectOutcome("refused", site.job(112, bad, ["publish"]));
    await expectOutcome("accepted", site.job(112, bad, ["publish"], clicked));
    await expectOutcome("accepted", site.push(113, other));
    await expectOutcome("accepted", site.push(114, bad));
  });

  test("goes live from the pipeline that was approved, on a root that stays open to others", async () => {
    const site = await undoBadCommit();
    await expectOutcome("done", site.run("approve", 114));
    expect((await site.run("status")).frozen).toBe(false);
    await expectOutcome("refused", site.push(112, bad));
    await expectOutcome("accepted", site.push(113, other));
    await expectOutcome("accepted", site.push(114, bad));
  });

  test("is free once a rollback has returned to it, which bars nothing in turn", async () => {
    const site = await undoBadCommit();
    await expectOutcome("rolled-back", site.rollback(110, "--to", 111));
    await expectOutcome("accepted", site.push(112, good));
    await expectOutcome("accepted", site.push(113, bad));
  });

  test("can be published by a person outside CI, from its passport", async () => {
    const site = await undoBadCommit();
    const args = [site.build(app(112)), "--passport", `${site.dir}/passport.json`];
    await expectOutcome("done", site.job(112, bad, ["pack", ...args]));
    await expectOutcome("accepted", site.run("publish", ...args));
  });

  test("stays out after a lost journal", async () => {
    const site = await undoBadCommit();
    await site.as.deploy("rm journal.jsonl");
    await site.recover("keep");
    await expectOutcome("refused", site.push(112, bad));
  });
});

test("a rollback to the same commit bars nothing", async () => {
  const site = await makeCiSite();
  await site.push(111, good);
  await expectOutcome("rolled-back", site.rollback(111));
  await expectOutcome("accepted", site.push(112, other));
  await expectOutcome("accepted", site.push(113, good));
});

test("--rollback-unverified is no person, even in a job that was clicked", async () => {
  const site = await makeCiSite();
  site.hook("after-switch", "[[ $PAWL_RELEASE != 111-* ]]");
  await expectOutcome("unverified", site.push(111, bad, clicked, "--rollback-unverified"));
  expect(site.page()).toBe("page 110");
  await expectOutcome("accepted", site.push(112, bad));
});
