import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { beforeEach, expect, test } from "vitest";
import { sampleOf } from "../rig/breadth.ts";
import { makeToolKiller } from "../rig/dying-tools.ts";
import { freezeTree } from "../rig/frozen-tree.ts";
import { app, filesBelow, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { record, runScript } from "../rig/script.ts";

beforeEach(({ skip }) => needRoot({ skip }));

// A publish starts hundreds of processes. So by default only the commands that judge a release lose each of theirs.
// The others lose a few, from lines of the script that no earlier command has tried.
const everyProcess = Boolean(process.env.TEST_EVERY_PROCESS);
const judges = ["verify", "rollback"];
const few = 8;
const struck = new Set();
let stagedRoot = "";

const verdictFields = "outcome cause release state live generation rollback_target releases altered strays modes".split(
  " ",
);

const layout = ["--shared", "data", "--exclude", "1.js"];
const more = (id) => ({ [`assets/${id}.js`]: `script ${id}` });
const reason = ["--reason", "test"];

/** Each sets the scene on a root where 1 was live, 2 is, and 3 is staged, and gives the command. */
const commands = {
  verify: () => ["verify"],
  rollback: () => ["rollback", "--expect", 2, ...reason],
  publish: (site) => ["publish", site.build(app(4, more(4))), "--pipeline-id", 4, ...layout],
  "a click": () => ["publish", "--pipeline-id", 3],
  stage: (site) => ["stage", site.build(app(3, more(3))), "--pipeline-id", 3, ...layout],
  "recover --restore": after("ln -sfn releases/1-* current", "recover", "--restore", ...reason),
  "recover --keep": after("rm journal.jsonl", "recover", "--keep", ...reason),
  init: after("rm max-generation", "init"),
  reset: () => ["reset", "--expect-generation", 2, "--generation", 1, ...reason],
  freeze: () => ["freeze", ...reason],
  approve: () => ["approve", 3],
  unfreeze: () => ["unfreeze"],
  status: () => ["status"],
  history: () => ["history"],
  doctor: () => ["doctor"],
};

const roots = {
  intact: () => {},
  async altered(site) {
    await site.as.deploy(`for id in 1 2 3; do
      cd releases/$id-*; printf "precious edit $id" >index.html; printf "precious upload $id" >uploads/file; cd ../..
    done`);
    site.hook("before-switch", "");
  },
};

const names = sampleOf(Object.keys(commands), /^(verify|rollback)$/);
const scenes = Object.keys(roots).flatMap((root) => names.map((command) => [command, root]));

test.for(scenes)(
  "no dying tool makes %s give a wrong verdict on an %s root",
  { timeout: 3_600_000 },
  async ([command, root]) => {
    const { site, replay } = await setUp(commands[command], roots[root]);
    const killer = makeToolKiller();
    const before = survey(site);
    const { result: right, processes } = await killer.trace(replay);
    const afterwards = survey(site);
    expect(right.outcome).toMatch(/^(accepted|rolled-back|done|refused|unverified)$/);

    for (const victim of chooseVictims(processes, command, root)) {
      const { result, killed } = await killer.kill(victim, replay);
      const story = `${victim.call}: ${killed}`;
      const now = survey(site);
      if (result.outcome === "unknown") {
        expect.soft([before.served, afterwards.served], story).toContainEqual(now.served);
      } else if (result.outcome === "failed" || isHookBlamed(result, killed)) {
        expect.soft(now.served, story).toEqual(before.served);
      } else {
        expect.soft(result, story).toEqual(right);
        expect.soft(now.served, story).toEqual(afterwards.served);
      }
      expect.soft(now.precious, story).toEqual(before.precious);
      const spared = Object.keys(before.releases).filter((name) =>
        isDeepStrictEqual(before.releases[name], afterwards.releases[name]),
      );
      // Staging again sets the staged release aside first, so a failure may leave none.
      const replaced = command === "stage" ? right.release : undefined;
      for (const name of spared.filter((each) => each !== replaced))
        expect.soft(now.releases[name], story).toEqual(before.releases[name]);
    }
  },
);

function after(meddling, ...args) {
  return (site) => site.as.deploy(meddling).then(() => args);
}

function chooseVictims(processes, command, root) {
  if (everyProcess) return processes;
  const isJudge = judges.includes(command);
  const linesOf = ({ call }) => call.split(" ").slice(0, 4).join(" ");
  const kindOf = (each) => (isJudge ? `${root} ${each.call}` : linesOf(each));
  const byKind = new Map(processes.toReversed().map((each) => [kindOf(each), each]));
  const untried = [...byKind.values()].filter((each) => !struck.has(kindOf(each)));
  const victims = untried.filter((_, index) => isJudge || index % Math.ceil(untried.length / few) === 0);
  for (const victim of victims) struck.add(kindOf(victim)).add(linesOf(victim));
  return victims;
}

function isHookBlamed({ cause }, killed) {
  return cause === "veto" && killed.includes("hooks/before-switch");
}

/** `replay` puts the root back as it is now, sends the script what the command sends, and gives the verdict. */
async function setUp(prepare, meddle) {
  const site = await makeLiveSite({ frozen: stagedRoot || undefined });
  if (!stagedRoot) {
    for (const id of [1, 2]) await site.ship(id, more(id), ...layout);
    await site.stage(3, more(3), ...layout);
    stagedRoot = freezeTree(site.root);
  }
  await meddle(site);
  const args = await prepare(site);
  const copy = join(site.dir, "copy");
  await site.as.root(`cp -a . ${copy}`);
  const rewind = () => site.as.root(`rm -rf ${site.root}; cp -a ${copy} ${site.root}`);
  const input = await record(site, args, { mayFail: true });
  await rewind();
  const replay = async (prelude) => {
    await rewind();
    return verdictOf(await runScript(input, { prelude, prefix: site.prefix }));
  };
  return { site, replay };
}

function verdictOf(replies) {
  const reply = replies.at(-1) ?? { outcome: "unknown" };
  return Object.fromEntries(verdictFields.map((field) => [field, reply[field]]));
}

/** What visitors get, each release, and which of the files that a person wrote are somewhere in the root. */
function survey(site) {
  const withoutMarker = (dir) => Object.entries(filesBelow(dir)).filter(([path]) => !/^pawl-\w+\.txt$/.test(path));
  const precious = Object.values(filesBelow(site.root)).filter((content) => /^precious/.test(content));
  const releases = site.releases().map((name) => [name, withoutMarker(site.path("releases", name))]);
  return {
    served: existsSync(site.path("current")) && withoutMarker(site.path("current")),
    releases: Object.fromEntries(releases),
    precious: new Set(precious),
  };
}
