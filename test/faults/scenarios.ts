import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { expect } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { ask, record } from "../rig/script.ts";
import { snapshot } from "../rig/snapshot-root.ts";
import { interrupt, relink } from "../rig/trap.ts";
import { readTree, writeTree } from "../rig/tree.ts";
import { previewScenarios } from "./preview-scenarios.ts";
import { upgradeScenarios } from "./upgrade-scenarios.ts";

const build = (id) => ({ "index.html": `page ${id}`, "css/site.css": "the same in every release" });
const init = ["init", "--project", "test"];
const recover = (mode) => ["recover", `--${mode}`, "--reason", "test"];

const upload = "a visitor's upload";

/** Each release is of a commit of its own. */
async function publishAll(site, ...ids) {
  for (const id of ids) {
    site.env.CI_COMMIT_SHA = `commit-${id}`;
    expect((await site.publish(id, build(id))).outcome).toBe("accepted");
  }
  delete site.env.CI_COMMIT_SHA;
}

/**
 * `prepare` sets the scene and gives the command to be struck. `pages` are the pipelines that may be live afterwards,
 * and `floor` is the number that must stay shut out whatever happens. `extra` is what else the last of them holds,
 * `next` is the build and flags of a later publish, and `expectAlways` is for the moment after the fault as well as for
 * the settled root.
 */
export const scenarios = {
  publish: {
    pages: [101, 102],
    floor: 101,
    async prepare(site) {
      await publishAll(site, 99, 101);
      return ["publish", site.build(build(102)), "--pipeline-id", 102, "--keep-releases", 1];
    },
  },
  "publish of an app": {
    pages: [101, 102],
    floor: 101,
    next: [{ ...build(999), "data/seed": "seed" }, "--shared", "data"],
    extra: { compiled: "by the hook\n", cache: {}, data: { link: "../../shared/data" } },
    async prepare(site) {
      await publishAll(site, 99);
      writeTree(site.path("current/"), { "uploads/photo": upload });
      await publishAll(site, 101);
      const hook = '#!/bin/sh\ncase $PAWL_RELEASE in 102-*) echo "by the hook" >"$PAWL_RELEASE_DIR/compiled" ;; esac';
      writeTree(site.path("hooks"), { "before-switch": { executable: hook } });
      const layout = ["--writable", "cache", "--shared", "data"];
      const dir = site.build({ ...build(102), "data/seed": "seed" });
      return ["publish", dir, "--pipeline-id", 102, "--keep-releases", 1, ...layout];
    },
    expectAlways(site) {
      expect(Object.values(readTree(site.root))).toContain(upload);
      if (existsSync(site.path("shared/data"))) expect(readTree(site.path("shared/data"))).toEqual({ seed: "seed" });
    },
  },
  rollback: {
    pages: [102, 101],
    floor: 102,
    async expectSettled(site) {
      const [{ cause }] = await ask(site, { command: "survey", pipeline: 103, commit: "commit-102", unattended: true });
      expect(cause).toBe(site.page() === "page 101" ? "rolled-back-commit" : undefined);
    },
    async prepare(site) {
      await publishAll(site, 101, 102);
      return ["rollback", "--expect", 102, "--reason", "test"];
    },
  },
  "init --adopt": {
    init: false,
    pages: [undefined, 7],
    floor: 100,
    prepare: (site) => [...init, "--generation", 100, "--adopt", site.build(build(7))],
  },
  "init after a lost counter": {
    pages: [101],
    floor: 102,
    async prepare(site) {
      await publishAll(site, 101, 102);
      await site.rollback(102);
      rmSync(site.path("max-generation"));
      return init;
    },
  },
  "recover --finish": {
    pages: [101, 102],
    floor: 102,
    async prepare(site) {
      await publishAll(site, 101);
      await interrupt({ ...site, publish: (id) => site.publish(id, build(id)) }, 102, "after the intent");
      return recover("finish");
    },
  },
  "recover --keep": {
    pages: [7, 101],
    floor: 101,
    async prepare(site) {
      await publishAll(site, 101);
      relink(site, site.build(build(7)));
      return recover("keep");
    },
  },
  "recover --restore": {
    pages: [101, 102],
    floor: 102,
    async prepare(site) {
      await publishAll(site, 101, 102);
      relink(site, `releases/${readdirSync(site.path("releases"))[0]}`);
      return recover("restore");
    },
  },
  reset: {
    pages: [150],
    floor: 102,
    async prepare(site) {
      await publishAll(site, 150);
      return ["reset", "--expect-generation", 150, "--generation", 102, "--project", "moved", "--reason", "test"];
    },
  },
  ...previewScenarios,
  ...upgradeScenarios,
};

/** A site at the start of the scenario, what the command sends, and the checks for after each fault. */
export async function setUp(scenario) {
  if (scenario.setUp) return scenario.setUp();
  const site = await makeSite({ init: scenario.init });
  const args = await scenario.prepare(site);
  const rewind = snapshot(site);
  const input = await record(site, args);
  const goal = site.live()?.replace(/^adopted.*/, "");
  rewind();
  const proved = new Set();

  const expectWhole = () => {
    const tree = existsSync(site.path("current")) ? readTree(site.path("current/")) : undefined;
    const extraOf = (id) => (id === scenario.pages.at(-1) ? scenario.extra : undefined);
    expect(scenario.pages.map((id) => id && { ...build(id), ...extraOf(id) })).toContainEqual(tree);
    scenario.expectAlways?.(site);
  };

  const expectSound = async () => {
    expectWhole();
    const live = existsSync(site.path("current")) ? Number(site.page().slice(5)) : 0;
    const floor = args[0] === "reset" ? scenario.floor : Math.max(scenario.floor, live);
    const [status, old, verified] = await ask(
      site,
      { command: "status" },
      { command: "publish", pipeline: floor, digest: "0".repeat(64) },
      { command: "verify" },
    );
    expect([status.state, old.outcome, verified.outcome]).toEqual(["settled", "stale-rejected", "done"]);
    expect(pastOf(site)).toEqual(expect.arrayContaining(earlierOf(site)));
    await scenario.expectSettled?.(site);
  };

  /** Follows each way out that `status` gives, as it is printed. An init may also simply be run again. */
  const expectWaysOut = async () => {
    const status = await site.run("status");
    expect(status.outcome).toBe("blocked");
    expect(status.message).toMatch(new RegExp(`The root (".*" )?is ${status.state}`));
    expect((await ask(site, { command: "publish", pipeline: 999 }))[0].outcome).toBe("blocked");
    const blanks = { NAME: "test", N: scenario.floor };
    const suggested = Array.from(status.message.matchAll(/pawl ((?:recover|init)(?: --\w+| [A-Z]+| "…")*)/g), (found) =>
      found[1].split(" ").map((word) => blanks[word] ?? word),
    );
    expect(suggested).not.toEqual([]);
    const again = snapshot(site);
    for (const command of args[0] === "init" ? [...suggested, args] : suggested) {
      again();
      expect(await site.run(...command)).toMatchObject({ outcome: "done", state: "settled" });
      await expectSound();
    }
  };

  /** Gives the state that the fault left. A root like one that was proved already is not settled again. */
  const expectRecoverable = async () => {
    expectWhole();
    const [{ state }] = await ask(site, { command: "status" });
    const shape = shapeOf(site);
    if (proved.has(shape)) return state;
    proved.add(shape);
    await (state === "settled" ? expectSound() : expectWaysOut());
    expect((await site.publish(999, ...(scenario.next ?? []))).outcome).toBe("accepted");
    expect(earlierOf(site)).toEqual(pastOf(site));
    scenario.expectAlways?.(site);
    // What the fault left half done has been cleared away.
    expect([readdirSync(site.path("releases")), readdirSync(site.path(".pawl/uploads"))]).toEqual([
      site.releases(),
      [],
    ]);
    return state;
  };

  return { site, input, goal, rewind, expectRecoverable };
}

/** The releases that the links in earlier/ lead to. */
function earlierOf(site) {
  const links = ["1", "2", "3", "4"].map((slot) => site.path("earlier", slot));
  return links.filter(existsSync).map((link) => basename(readlinkSync(link)));
}

/** The releases that have been live, and are still there. */
function pastOf(site) {
  const { past } = JSON.parse(readFileSync(site.path("journal.jsonl"), "utf8").trimEnd().split("\n").at(-1)).after;
  return past.filter((name) => existsSync(site.path("releases", name)));
}

/** The files that the script's decisions depend on, without what differs from run to run. */
function shapeOf(site) {
  const read = (path) => (existsSync(site.path(path)) ? readFileSync(site.path(path), "utf8") : null);
  const list = (path) => (existsSync(site.path(path)) ? readdirSync(site.path(path)) : []);
  const metas = list(".pawl/meta").map((meta) => [meta, list(`.pawl/meta/${meta}`)]);
  const files = ["max-generation", "journal.jsonl", ".pawl/binding", ".pawl/binding.next", ".pawl/barred"].map(read);
  const leftovers = list(".pawl").filter((name) => name.endsWith("next"));
  return JSON.stringify([site.live(), list("releases"), list("rescued"), metas, files, leftovers]).replace(
    /adopted-[\d-]+|\d{4}-\d\d-\d\dT[\d:]+Z/g,
    "",
  );
}
