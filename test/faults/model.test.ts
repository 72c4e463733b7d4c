import { rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { app, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { ask } from "../rig/script.ts";
import { makeTrap, relink } from "../rig/trap.ts";
import { Model } from "./model.ts";
import { Writers, writes } from "./model-writers.ts";

const runs = Number(process.env.TEST_MODEL_RUNS || 6);
const seed = Number(process.env.TEST_MODEL_SEED || 1);

const weights = { publish: 14, rollback: 6, freeze: 1, unfreeze: 2, approve: 2, reset: 2, recover: 1, init: 1 };
const accidents = { moveLink: 2, breakLink: 1, changeCounter: 1, loseCounter: 1, loseJournal: 1 };
const actions = Object.entries({ ...weights, ...accidents }).flatMap(([name, weight]) => Array(weight).fill(name));
const changesNothing = ["failed", "refused", "stale-rejected", "blocked", "invalid"];
const steps = fc.array(
  fc.noBias(
    fc.record({
      action: fc.constantFrom(...actions),
      offset: fc.constantFrom(1, 1, 1, 2, 0, -1, -2),
      pick: fc.nat(59),
      isExplicit: fc.constantFrom(false, false, true),
      crash: fc.constantFrom(...Array(9), "after the intent", "after the counter", "after the link"),
      write: fc.constantFrom(...Array(6), ...Object.keys(writes)),
      veto: fc.constantFrom(...Array(7).fill(false), true),
      mends: fc.constantFrom(true, true, false),
    }),
  ),
  { minLength: 30, maxLength: 30 },
);

/** The step at which the root gets its hooks. */
const hooksFrom = fc.constantFrom(0, 10, 20, 30);

test(`${runs} random runs of 30 steps agree with the model`, { timeout: runs * 120_000 }, async ({ skip }) => {
  needRoot({ skip });
  const trap = makeTrap();
  const seen = new Set();
  const property = fc.asyncProperty(steps, fc.constantFrom(1, 2, 3), hooksFrom, async (run, keep, firstHooked) => {
    const site = await makeLiveSite({ keep, env: trap.env });
    const writers = new Writers(site);
    const model = new Model();
    const story = [];
    for (const [index, drawn] of run.entries()) {
      if (index === firstHooked) writers.addHooks();
      if (drawn.write) await writers.write(drawn.write);
      model.altered = writers.altered();
      const step = { ...aim(drawn, model), write: drawn.write, veto: drawn.veto && index >= firstHooked };
      writers.setVeto(step.veto);
      const served = writers.served();
      story.push(JSON.stringify(step));
      if (step.action in accidents) {
        befall(step, site, model);
      } else {
        const act = () => perform(step, site, model.counter);
        const outcome = await (step.crash ? trap.kill(step.crash, act) : act());
        expect(outcome, story.join("\n")).toBe(model[step.action](step));
        if (changesNothing.includes(outcome)) expect(writers.served(), story.join("\n")).toEqual(served);
        seen.add(outcome);
      }
      expect(site.kept(), story.join("\n")).toEqual(expect.arrayContaining(model.mustKeep(keep)));
      expect(writers.lost(), story.join("\n")).toEqual([]);
      Object.assign(model, { releases: site.kept(), altered: writers.altered() });
      await expectSameState(site, model, story.join("\n"));
      if (Object.keys(site.rescued()).length > 0) seen.add("rescued");
      seen.add(model.state);
    }
  });
  await fc.assert(property, { seed, numRuns: runs, endOnFailure: true });
  const outcomes = ["accepted", "rolled-back", "already-live", "stale-rejected", "refused", "blocked", "unknown"];
  expect([...seen]).toEqual(
    expect.arrayContaining([...outcomes, "uninitialised", "foreign", "interrupted", "rescued"]),
  );
});

/** Ties a drawn step to the root as it is, so that few steps are wasted on a blocked root or a far-off number. */
function aim({ action, offset, pick, isExplicit, crash, mends }, model) {
  if (mends && model.state !== "settled") action = model.state === "uninitialised" ? "init" : "recover";
  const choose = (items) => items[pick % items.length];
  const near = Math.max(1, (model.counter ?? 5) + offset);
  const expected = offset > 0 ? model.live : model.journal?.past[0];
  return {
    action,
    id: (action === "rollback" && expected) || near,
    to: isExplicit ? (choose(model.releases) ?? near) : undefined,
    mode: choose(isExplicit ? ["finish", "keep", "restore"] : model.choices),
    crash: ["publish", "rollback", "recover", "reset"].includes(action) ? crash : undefined,
    pick,
  };
}

async function perform({ action, id, to, mode }, site, counter) {
  const writable = id % 3 === 0 ? ["--writable", "cache"] : [];
  if (action === "publish") return (await site.publish(id, app(id, { "conf/tuned.ini": "" }), ...writable)).outcome;
  const fields = {
    rollback: { expect: id, to },
    recover: { mode },
    reset: { expect_generation: counter ?? 0, generation: id },
    init: { generation: to },
    approve: { pipeline: id },
  };
  const [reply] = await ask(site, { command: action, hook_timeout: 60, ...fields[action] });
  return reply?.outcome ?? "unknown";
}

function befall({ action, id, pick }, site, model) {
  const names = site.releases();
  const name = names[pick % names.length];
  if (action === "moveLink" && name) {
    relink(site, pick % 5 < 2 ? site.path("releases", name) : `releases/${name}`);
    model.link = Number.parseInt(name, 10);
  } else if (action === "breakLink") {
    if (pick % 2) relink(site, "releases/missing");
    else rmSync(site.path("current"), { force: true });
    model.link = pick % 2 ? "dangling" : undefined;
  } else if (action === "changeCounter") {
    writeFileSync(site.path("max-generation"), `${id}\n`);
    model.counter = id;
  } else if (action === "loseCounter") {
    rmSync(site.path("max-generation"), { force: true });
    model.counter = undefined;
  } else if (action === "loseJournal") {
    rmSync(site.path("journal.jsonl"), { force: true });
    model.journal = undefined;
  }
}

async function expectSameState(site, model, story) {
  const rehearsal = { command: "rollback", expect: model.live ?? 1, dry_run: true };
  const [{ state, generation, choice }, rollback] = await ask(site, { command: "status" }, rehearsal);
  const hasWayBack = model.state === "settled" && model.live && model.canReturnTo(model.rollbackTarget);
  expect(rollback.outcome === "rolled-back", story).toBe(Boolean(hasWayBack));
  expect({ state, generation, choice, page: site.live() && site.page().split("\n")[0] }, story).toEqual({
    state: model.state,
    generation: model.counter?.toString(),
    choice: ["foreign", "interrupted"].includes(model.state) ? model.choices.join(" ") : undefined,
    page: model.live && `page ${model.live}`,
  });
}
