import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { buildOf, commitOf, jobOf, layout } from "../fixtures/site.ts";
import { formatOf, storedRoot, versions, writtenInto } from "../fixtures/stored.ts";
import { thawTree } from "../rig/frozen-tree.ts";
import { expectOutcome, filesBelow } from "../rig/live.ts";
import { makeSite, pawl } from "../rig/pawl.ts";
import { ask, record } from "../rig/script.ts";
import { snapshot } from "../rig/snapshot-root.ts";
import { writeTree } from "../rig/tree.ts";

/** Pipeline 106 is struck while it takes over an older root, and retires 103, whose commit a person rolled back. */
export const upgradeScenarios = Object.fromEntries(
  versions.map((version) => [`the first publish on a root of ${version}`, { setUp: () => setUpUpgrade(version) }]),
);

async function setUpUpgrade(version) {
  const site = await makeSite({ init: false });
  thawTree(storedRoot(version, "root"), writeTree(site.root, {}));
  if (version === "2.0.0") await expectOutcome("done", site.run("unfreeze"));
  const journal = readFileSync(site.path("journal.jsonl"), "utf8");
  const shared = filesBelow(site.path("shared"));
  const publishing = (id) => ["publish", site.build(buildOf(id)), ...layout, "--keep-releases", 1];
  const publish = (id, commit) => pawl(publishing(id), { env: { ...site.env, ...jobOf(id, commit) } });
  const rewind = snapshot(site);
  const input = await record({ env: { ...site.env, ...jobOf(106) } }, publishing(106));
  const goal = site.live();
  rewind();

  const written = Object.values(writtenInto[version]).flatMap(Object.values);
  const expectNothingLost = () => {
    const held = ["releases", "rescued"].flatMap((dir) => Object.values(filesBelow(site.path(dir))));
    expect(held).toEqual(expect.arrayContaining(written));
    expect(filesBelow(site.path("shared"))).toEqual(shared);
    expect(readFileSync(site.path("journal.jsonl"), "utf8").slice(0, journal.length)).toBe(journal);
  };

  /** The barred commit and the old pipeline stay out, and the live release and the one before are whole. */
  const expectSound = async () => {
    const [status, barred, old, verified, back] = await ask(
      site,
      { command: "status" },
      { command: "survey", pipeline: 107, commit: commitOf(103), unattended: true },
      { command: "survey", pipeline: 104 },
      { command: "verify" },
      { command: "rollback", expect: site.live(), to: site.live() === goal ? 105 : 102, dry_run: true },
    );
    const answers = [status.state, barred.cause, old.outcome, verified.outcome, back.outcome];
    expect(answers).toEqual(["settled", "rolled-back-commit", "stale-rejected", "done", "rolled-back"]);
  };

  const proved = new Set();
  const expectRecoverable = async () => {
    expect(["page 105", "page 106"]).toContain(site.page("public/index.html"));
    expect([1, 3]).toContain(formatOf(site));
    expectNothingLost();
    const [{ state }] = await ask(site, { command: "status" });
    const shape = shapeOf(site);
    if (proved.has(shape)) return state;
    proved.add(shape);
    const again = snapshot(site);
    for (const mode of state === "settled" ? [undefined] : ["keep", "finish"]) {
      again();
      if (mode) await expectOutcome("done", site.run("recover", `--${mode}`, "--reason", "test"));
      await expectSound();
    }
    await expectOutcome("accepted", publish(111));
    await expectOutcome("refused", publish(112, commitOf(103)));
    expect(formatOf(site)).toBe(3);
    expectNothingLost();
    expect(Object.values(filesBelow(site.path("rescued"))).sort()).toEqual(written.toSorted());
    expect([readdirSync(site.path("releases")), readdirSync(site.path(".pawl/uploads"))]).toEqual([
      site.releases(),
      [],
    ]);
    return state;
  };
  return { site, input, goal, rewind, expectRecoverable };
}

/** What the next job's decisions depend on, without what differs from run to run. */
function shapeOf({ path, live }) {
  const list = (name) => (existsSync(path(name)) ? readdirSync(path(name)) : []);
  const read = (name) => existsSync(path(name)) && readFileSync(path(name), "utf8");
  const metas = list(".pawl/meta").map((meta) => [meta, meta.endsWith(".meta") && list(`.pawl/meta/${meta}`)]);
  const files = ["max-generation", ".pawl/format", ".pawl/barred"].map(read);
  const shape = [live(), read("journal.jsonl").length, files, metas, [".pawl", "releases", "rescued"].map(list)];
  return JSON.stringify(shape).replace(/\.[\da-f]{8}\b/g, "");
}
