import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeTrap } from "../rig/trap.ts";
import { Model, Release } from "./model.ts";
import { retentionOtherwise } from "./model-retention.ts";
import { judge } from "./model-rules.ts";
import { accidents, aim, befall, describeStep, drawnStep, nameOf, perform } from "./model-steps.ts";
import { Writers } from "./model-writers.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const runs = Number(process.env.TEST_MODEL_RUNS || (isWide ? 12 : 6));
const firstSeed = Number(process.env.TEST_MODEL_SEED || 1);
const seeds = Array.from({ length: runs }, (_, index) => firstSeed + index);

const drawnRun = fc.noBias(
  fc.record({
    steps: fc.array(drawnStep, { minLength: 30, maxLength: 30 }),
    keep: fc.constantFrom(1, 2, 3),
    hooksFrom: fc.constantFrom(0, 0, 10, 20, 30),
    adopts: fc.constantFrom(false, false, true),
  }),
);

const changesNothing = ["failed", "refused", "stale-rejected", "blocked", "invalid"];
const seen = new Set();

test.for(seeds)("30 random steps from seed %i agree with the manual", { timeout: 600_000 }, async (seed) => {
  const [{ steps, keep, hooksFrom, adopts }] = fc.sample(drawnRun, { seed, numRuns: 1 });
  const trap = makeTrap();
  const site = await makeLiveSite({ keep, env: trap.env, init: !adopts });
  const run = { site, trap, keep, root: new Model(), writers: new Writers(site), story: [] };
  if (adopts) await adopt(run);
  let lastStep = null;
  for (const [index, drawn] of steps.entries()) {
    if (index === hooksFrom) run.writers.addHooks();
    const hasHooks = index >= hooksFrom;
    try {
      if (drawn.write) {
        run.story.push(`write: ${drawn.write}`);
        await run.writers.write(drawn.write);
        readDisk(run);
      }
      lastStep = aim(drawn, run.root, { hasHooks, lastStep });
      await take(run, { ...lastStep, keep }, hasHooks);
    } catch (error) {
      const start = `Seed ${seed}: --keep-releases ${keep}, hooks from step ${hooksFrom}${adopts ? ", adopted" : ""}`;
      throw new Error([start, ...run.story].join("\n"), { cause: error });
    }
  }
});

test.runIf(firstSeed === 1 && runs >= 6)(
  "those runs reach each outcome and state, and each rule of the default target",
  () => {
    const outcomes = ["accepted", "rolled-back", "already-live", "stale-rejected", "refused", "blocked", "unknown"];
    const more = ["invalid", "unverified", "uninitialised", "foreign", "interrupted", "rescued", "later", "same"];
    expect([...seen]).toEqual(expect.arrayContaining([...outcomes, ...more]));
  },
);

async function adopt({ site, root }) {
  const flags = ["--project", "test", "--generation", 0, "--adopt", site.build(app("adopted"))];
  await expectOutcome("done", site.run("init", ...flags));
  root.releases.push(Object.assign(new Release("adopted", { page: "adopted" }), { isOnDisk: true }));
  root.switchTo({ release: root.releases[0], generation: 0 });
}

async function take(run, step, hasHooks) {
  const { site, root, writers, story } = run;
  story.push(describeStep({ ...step, keep: undefined }));
  writers.setFailures(step);
  const retention = step.action in accidents ? befall(step, site, root) : await command(run, step, hasHooks);
  const { stay, go = [], atMost } = retention ?? retentionOtherwise(root, step.keep);
  readDisk(run);
  const idsOf = (releases, isOnDisk) => releases.filter((each) => each.isOnDisk === isOnDisk).map(({ id }) => id);
  expect(idsOf(stay, false), "releases that had to stay").toEqual([]);
  expect(idsOf(go, true), "releases that had to go").toEqual([]);
  if (atMost) expect(idsOf(atMost.of, true).length, "vetoed releases").toBeLessThanOrEqual(atMost.count);
  expect(writers.lost(), "writes that are lost").toEqual([]);
  if (Object.keys(site.rescued()).length > 0) seen.add("rescued");
  await expectSameState(run);
}

/** Gives what the rule says of retention, if anything. */
async function command({ site, trap, root, writers, story }, step, hasHooks) {
  const served = writers.served();
  const { rule, outcomes } = judge(root, step);
  const act = () => perform(step, site, root);
  const { outcome, stderr } = await (step.crash ? trap.kill(step.crash, act) : act());
  story.push(`  ${outcome}`);
  expect(outcomes, `${rule.says}\n${stderr}`).toContain(outcome);
  if (changesNothing.includes(outcome)) expect(writers.served(), "what visitors get").toEqual(served);
  if (outcome === "accepted" && step.isNew && hasHooks) {
    expect(site.page("conf/tuned.ini"), "a built file that before-switch wrote to").not.toBe("");
  }
  seen.add(outcome);
  return rule.effect?.(root, step);
}

function readDisk({ site, root, writers }) {
  for (const release of root.releases) {
    const name = nameOf(site, release);
    Object.assign(release, { isOnDisk: Boolean(name), isAltered: name && writers.hasAltered(name, release.page) });
  }
}

async function expectSameState({ site, root }) {
  const { state, generation, choices = [], rollback_target } = await site.run("status");
  expect({ state, generation, choices: choices.toSorted(), live: site.live() }).toEqual({
    state: root.state,
    generation: root.counter,
    choices: root.waysOut,
    live: root.live && nameOf(site, root.live),
  });
  seen.add(state);
  if (state !== "settled") return;
  root.undoTarget = root.releases.find((release) => release.isOnDisk && nameOf(site, release) === rollback_target);
  const allowed = root.undoTargets.map((release) => release?.id);
  expect(allowed, "the default rollback target").toContain(root.undoTarget?.id);
  if (!root.live) return;
  const latest = root.past.find((release) => !release.wasRolledBack);
  if (latest?.isLaterThan(root.live)) seen.add("later");
  if (latest?.isSameAs(root.live)) seen.add("same");
}
