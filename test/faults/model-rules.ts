// What the manual says of each command. The first rule whose `when` holds decides: the command must end in its
// `outcome`, or in one of them, and `effect` is what changes. `root` is the model, and the step has the command's flags.
import { retentionAfterPublish, retentionAfterVeto } from "./model-retention.ts";

const mustBeSettled = {
  says: "The root must be settled.",
  when: (root) => root.state !== "settled",
  outcome: "blocked",
};

const needsCounter = {
  says: "pawl never leaves `uninitialised` by guessing.",
  when: (root) => root.state === "uninitialised",
  outcome: "blocked",
};

const losesShared = (root, { release, allows }) => root.live?.shared && !release.shared && !allows;

/** ordering.md, "What pawl does". */
const publish = [
  { ...mustBeSettled, outcome: (root, step) => (losesShared(root, step) ? ["blocked", "invalid"] : "blocked") },
  {
    says: "The live release itself is `already-live`.",
    when: (root, { release }) => release === root.live,
    outcome: "already-live",
    effect: (root, { keep }) => ({ stay: retentionAfterPublish(root, keep).stay }),
  },
  {
    says: "Any other whose id is not above the generation is `stale-rejected`.",
    when: (root, { release }) => release.id <= root.counter,
    outcome: "stale-rejected",
  },
  {
    says: "A publish that leaves out a --shared path that the live release has is `invalid`, unless --allow names it.",
    when: losesShared,
    outcome: (root, { release }) =>
      root.isFrozen && root.approved !== release.id ? ["invalid", "refused"] : "invalid",
    effect: askInVain,
  },
  {
    says: "A frozen root admits only the approved pipeline.",
    when: (root, { release }) => root.isFrozen && root.approved !== release.id,
    outcome: "refused",
    effect: askInVain,
  },
  {
    says: "If before-switch fails, the publish is `refused`, and the site does not change.",
    when: (_, { veto }) => veto,
    outcome: "refused",
    effect(root, step) {
      Object.assign(step.release, { isFromBeforeReset: false, isOnDisk: true, wasVetoed: true });
      askInVain(root, step);
      return retentionAfterVeto(root, step.keep);
    },
  },
  {
    says: "If after-switch fails, the publish is `unverified`, and --rollback-unverified returns to what was live before.",
    when: (_, { isUnverified }) => isUnverified,
    outcome: "unverified",
    effect(root, step) {
      const before = root.live;
      const { stay } = accept(root, step);
      const rollback = { from: step.release };
      if (before.canGoLive) root.switchTo({ release: before, generation: root.counter, rollback });
      return { stay };
    },
  },
  { says: "A pipeline above the generation is `accepted`.", outcome: "accepted", effect: accept },
];

function askInVain(root, { release }) {
  release.wasAskedFor = ++root.turn;
}

function accept(root, step) {
  const { release, crash, keep } = step;
  const before = root.live;
  Object.assign(release, { isFromBeforeReset: false, isOnDisk: true, wasVetoed: false });
  askInVain(root, step);
  root.switchTo({ release, generation: release.id }, crash);
  return crash ? undefined : retentionAfterPublish(root, keep, before);
}

const stage = [{ says: "`stage` uploads without switching, even while the root is frozen.", outcome: "done" }];

const targetOf = (root, { to }) => to ?? root.undoTarget;

/** runbook.md, "Rolling back". */
const rollback = [
  mustBeSettled,
  {
    says: "A retry of the rollback that made the last switch is `already-live`.",
    when: (root, { expected, to }) =>
      expected === root.lastRollback?.from && root.lastRollback.asked === (to ?? "undo"),
    outcome: "already-live",
  },
  {
    says: "--expect must name the live release. If a rollback has just done what is asked, that may be `already-live`.",
    when: (root, { expected }) => expected !== root.live,
    outcome: (root, { expected, to = root.live }) =>
      expected === root.lastRollback?.from && to === root.live ? ["refused", "already-live"] : "refused",
  },
  {
    says: "A rollback to the live release changes nothing.",
    when: (root, { to }) => to === root.live,
    outcome: ["refused", "already-live"],
  },
  {
    says: "A rollback returns to a release that has been live.",
    when: (root, step) => !targetOf(root, step)?.wentLive,
    outcome: "refused",
  },
  {
    says: "A published file that is missing or altered blocks a rollback to its release.",
    when: (root, step) => !targetOf(root, step).canGoLive,
    outcome: "refused",
  },
  { says: "If before-switch fails, the rollback is `refused`.", when: (_, { veto }) => veto, outcome: "refused" },
  {
    says: "A rollback moves `current` and leaves the generation alone.",
    outcome: "rolled-back",
    effect(root, step) {
      const rollback = { from: root.live, asked: step.to ?? "undo" };
      root.switchTo({ release: targetOf(root, step), generation: root.counter, rollback }, step.crash);
    },
  },
];

/** What is live stays. If the open switch got as far as the link, that is the switch. */
const keeping = ({ journal, link, live }) =>
  journal?.open && journal.open.release === link ? journal.open : { release: live };

/** --finish completes the open switch, --restore returns to the last completed one, and --keep stays on what is live. */
const recoveryOf = (root, { mode }) =>
  ({ finish: root.journal?.open, restore: { release: root.journal?.release }, keep: keeping(root) })[mode];

/** runbook.md, "States". */
const recover = [
  needsCounter,
  { says: "A settled root needs no recovery.", when: (root) => root.state === "settled", outcome: "done" },
  {
    says: "Only the ways out that `status` lists apply.",
    when: (root, { mode }) => !root.waysOut.includes(mode),
    outcome: "refused",
  },
  {
    says: "A recovery that moves `current` hashes its target, and runs before-switch.",
    when(root, step) {
      const { release } = recoveryOf(root, step);
      return release && release !== root.link && (!release.canGoLive || step.veto);
    },
    outcome: "refused",
  },
  {
    says: "`recover` never sets the generation below the evidence.",
    outcome: "done",
    effect: (root, step) => root.switchTo({ ...recoveryOf(root, step), generation: root.evidence }, step.crash),
  },
];

const init = [
  { says: "`init` leaves a settled root as it is.", when: (root) => root.state === "settled", outcome: "done" },
  {
    says: "Any other root with a counter takes `recover`.",
    when: (root) => root.counter !== undefined,
    outcome: "blocked",
  },
  {
    says: "`init` asks for --generation when the evidence is not enough to explain `current`.",
    when(root, { generation }) {
      const { link, journal, liveNumber } = root;
      const isExplained = !link || (link === "dangling" ? journal : root.journalHas("release", link) || liveNumber);
      return !generation && (root.evidence === undefined || !isExplained);
    },
    outcome: ["refused", "invalid"],
  },
  {
    says: "`init` never sets the generation below the evidence. It keeps what is live, and makes no link.",
    outcome: "done",
    effect(root, { generation = 0 }) {
      root.counter = Math.max(generation, root.evidence ?? 0);
      const release = root.live ?? root.journal?.release ?? undefined;
      root.complete({ ...keeping(root), release, generation: root.counter });
    },
  },
];

const reset = [
  mustBeSettled,
  {
    says: "`reset` sets the generation to any number. The numbers from before it are then no evidence, and no approval.",
    outcome: "done",
    effect(root, { number }) {
      for (const release of root.releases) release.isFromBeforeReset = true;
      root.approved = undefined;
      root.switchTo({ release: root.live, generation: number });
    },
  },
];

/** ordering.md, "Stricter admission". */
const freezing = (says, isFrozen) => [
  needsCounter,
  { says, outcome: "done", effect: (root) => void Object.assign(root, { isFrozen, approved: undefined }) },
];

const approve = [
  needsCounter,
  {
    says: "A stale pipeline cannot be approved.",
    when: (root, { number }) => number <= root.counter,
    outcome: "refused",
  },
  {
    says: "The pipeline that was approved last is the approved one.",
    outcome: "done",
    effect: (root, { number }) => void Object.assign(root, { approved: number }),
  },
];

export const rules = {
  publish,
  stage,
  rollback,
  recover,
  init,
  reset,
  approve,
  freeze: freezing("Freezing again clears the approval.", true),
  unfreeze: freezing("The root stays frozen until `unfreeze`.", false),
};

/** The rule that decides a step, and the outcomes that it allows. A switch that is stopped midway is `unknown`. */
export function judge(root, step) {
  const rule = rules[step.action].find(({ when }) => !when || when(root, step));
  const outcome = typeof rule.outcome === "function" ? rule.outcome(root, step) : rule.outcome;
  return { rule, outcomes: step.crash && !rule.when ? ["unknown"] : [outcome].flat() };
}
