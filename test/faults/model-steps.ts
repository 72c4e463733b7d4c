import { rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { app } from "../rig/live.ts";
import { relink } from "../rig/trap.ts";
import { Release } from "./model.ts";
import { writes } from "./model-writers.ts";

const commands = {
  publish: 20,
  stage: 2,
  rollback: 9,
  freeze: 1,
  unfreeze: 2,
  approve: 2,
  reset: 2,
  recover: 1,
  init: 1,
};
export const accidents = { moveLink: 2, breakLink: 1, changeCounter: 1, loseCounter: 1, loseJournal: 1 };
const actions = Object.entries({ ...commands, ...accidents }).flatMap(([name, weight]) => Array(weight).fill(name));
const oneIn = (count) => fc.constantFrom(...Array(count - 1).fill(false), true);

export const drawnStep = fc.noBias(
  fc.record({
    action: fc.constantFrom(...actions),
    offset: fc.constantFrom(1, 1, 1, 1, 2, 3, 0, -1, -2),
    pick: fc.nat(59),
    isExplicit: oneIn(3),
    repeatsBuild: oneIn(3),
    changes: fc.constantFrom(...Array(4), "shared", "shared", "writable"),
    crash: fc.constantFrom(...Array(15), "after the intent", "after the counter", "after the link"),
    write: fc.constantFrom(...Array(12), ...Object.keys(writes)),
    veto: oneIn(8),
    isUnverified: oneIn(5),
    mends: fc.constantFrom(true, true, true, false),
  }),
);

/** Ties a drawn step to the root as it is, so that few steps are wasted on a blocked root or a far-off number. */
export function aim(drawn, root, { hasHooks, lastStep }) {
  const { offset, pick, isExplicit } = drawn;
  let { action } = drawn;
  if (drawn.mends && root.state !== "settled") action = root.state === "uninitialised" ? "init" : "recover";
  // An adopted release has no record but the journal.
  if (action === "loseJournal" && root.releases.some((release) => release.isAdopted)) action = "loseCounter";
  const choose = (items) => items[pick % items.length];
  const number = Math.max(1, (root.counter ?? 5) + offset);
  const onDisk = choose(root.releases.filter((release) => release.isOnDisk));
  const faults = { crash: drawn.crash, veto: hasHooks && drawn.veto };

  // A hook that vetoes one publish often vetoes the next.
  if (lastStep?.release && lastStep.veto && pick % 4 > 0) {
    return aimUpload({ ...drawn, action: "publish" }, root, lastStep.release.id + 1, { veto: true });
  }
  if (action === "publish" || action === "stage") {
    return aimUpload({ ...drawn, action }, root, number, { ...faults, isUnverified: hasHooks && drawn.isUnverified });
  }
  if (action === "rollback") {
    if (lastStep?.action === action && offset <= 0) return { ...lastStep, crash: undefined };
    const expected = (offset >= 0 ? root.live : root.past[0]) ?? new Release(number, {});
    return { action, expected, to: isExplicit ? onDisk : undefined, ...faults };
  }
  if (action === "recover") {
    return {
      action,
      mode: choose(isExplicit || !root.waysOut[0] ? ["finish", "keep", "restore"] : root.waysOut),
      ...faults,
    };
  }
  if (action === "init") return { action, generation: isExplicit ? number : undefined };
  return { action, number, pick, onDisk };
}

/** A pipeline always uploads the same release. A new one has the live one's layout, mostly, and often its build. */
function aimUpload({ action, repeatsBuild, changes, isExplicit, pick }, root, id, faults) {
  let release = root.releases.find((known) => known.id === id);
  const isNew = !release;
  const isStage = action === "stage" && isNew && root.state === "settled" && id > root.counter;
  if (isNew) {
    const { live } = root;
    const page = repeatsBuild && live && !live.isAdopted ? live.page : id;
    release = new Release(id, { page, shared: live?.shared, writable: live?.writable });
    if (changes && !isStage) release[changes] = !release[changes];
    root.releases.push(release);
  }
  if (isStage) return { action, release };
  const isClick = release.canGoLive && !release.wentLive && !release.isFromBeforeReset && pick % 3 > 0;
  const step = { action: "publish", release, isNew, isClick, allows: isExplicit };
  // The manual does not say what a release that has been live is, once its id has been uploaded again in vain.
  if (release.wentLive) return step;
  const isUnverified = faults.isUnverified && root.live && release !== root.live && !faults.crash;
  return { ...step, ...faults, isUnverified };
}

export const nameOf = (site, { id }) => site.releases().find((name) => name.startsWith(`${id}-`));

export function perform(step, site, root) {
  const { action, release } = step;
  const reason = ["--reason", "test"];
  const flag = (name, value) => (value ? [name, ...(value === true ? [] : [value])] : []);
  const spelt = (each) => (each?.isAdopted ? nameOf(site, each) : each?.id);
  const upload = () => [
    site.build(app(release.page, { "conf/tuned.ini": "" })),
    ...flag("--shared", release.shared && "data"),
    ...flag("--writable", release.writable && "cache"),
  ];
  const flags = {
    stage: () => [...upload(), "--pipeline-id", release.id],
    publish: () => [
      ...(step.isClick ? [] : upload()),
      ...["--pipeline-id", release.id],
      ...flag("--allow", step.allows && "data"),
      ...flag("--rollback-unverified", Boolean(step.isUnverified)),
    ],
    rollback: () => ["--expect", spelt(step.expected), ...flag("--to", spelt(step.to)), ...reason],
    recover: () => [`--${step.mode}`, ...reason],
    reset: () => ["--expect-generation", root.counter ?? 0, "--generation", step.number, ...reason],
    init: () => ["--project", "test", ...flag("--generation", step.generation)],
    approve: () => [step.number],
    freeze: () => reason,
    unfreeze: () => [],
  };
  return site.run(action, ...flags[action]());
}

export function befall({ action, number, pick, onDisk }, site, root) {
  if (action === "moveLink" && onDisk) {
    const name = nameOf(site, onDisk);
    relink(site, pick % 5 < 2 ? site.path("releases", name) : `releases/${name}`);
    root.link = onDisk;
  } else if (action === "breakLink") {
    if (pick % 2) relink(site, "releases/missing");
    else rmSync(site.path("current"), { force: true });
    root.link = pick % 2 ? "dangling" : undefined;
  } else if (action === "changeCounter") {
    writeFileSync(site.path("max-generation"), `${number}\n`);
    root.counter = number;
  } else if (action === "loseCounter") {
    rmSync(site.path("max-generation"), { force: true });
    root.counter = undefined;
  } else if (action === "loseJournal") {
    rmSync(site.path("journal.jsonl"), { force: true });
    root.loseJournal();
  }
}

/** A step as a line of a failed run's story. */
export function describeStep(step) {
  const brief = (key, value) => {
    if (!(value instanceof Release)) return value || undefined;
    const layout = ["shared", "writable"].filter((name) => value[name]);
    return key === "release" ? [value.id, `page ${value.page}`, ...layout].join(", ") : value.id;
  };
  return JSON.stringify(step, brief);
}
