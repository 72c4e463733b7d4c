import { rmSync } from "node:fs";
import { expect } from "vitest";
import { buildOf, jobOf, layout } from "../fixtures/site.ts";
import { storedRoot, versions } from "../fixtures/stored.ts";
import { sampleOf } from "../rig/breadth.ts";
import { thawTree } from "../rig/frozen-tree.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { pawl } from "../rig/pawl.ts";
import { relink } from "../rig/trap.ts";

const recover = (mode) => ["recover", `--${mode}`, "--reason", "test"];

/** How each root is made and settled, and then its live pipeline and generation. */
export const conditions = {
  settled: { state: "settled", live: 105, generation: 105 },
  "interrupted in a publish": {
    stored: "root.interrupted-publish",
    state: "interrupted",
    wayOut: recover("finish"),
    live: 106,
    generation: 106,
  },
  "interrupted in a rollback": {
    stored: "root.interrupted-rollback",
    state: "interrupted",
    wayOut: recover("finish"),
    live: 102,
    generation: 105,
  },
  foreign: {
    meddle: (site) => relink(site, `releases/${site.nameOf(101)}`),
    state: "foreign",
    wayOut: recover("restore"),
    live: 105,
    generation: 105,
  },
  uninitialised: {
    meddle: (site) => rmSync(site.path("max-generation")),
    state: "uninitialised",
    wayOut: ["init"],
    live: 105,
    generation: 105,
  },
  "published by the superuser": {
    stored: "root.superuser",
    only: "2.0.0",
    state: "settled",
    live: 106,
    generation: 106,
  },
};

/** Each version with each of its conditions. */
export const oldRoots = versions.flatMap((version) =>
  sampleOf(Object.keys(conditions), /settled|rollback|superuser/)
    .filter((name) => (conditions[name].only ?? version) === version)
    .map((name) => [version, name]),
);

/** A stored root with its owners, behind an ordinary user. Options are `makeLiveSite`'s. */
export async function openStored(version, name, options) {
  const site = await makeLiveSite({ init: false, keep: 20, ...options });
  thawTree(storedRoot(version, name), site.path(), { isExact: true });
  return Object.assign(site, { job: (variables, ...args) => pawl(args, { env: { ...site.env, ...variables } }) });
}

/** The site that a version wrote. It has 110 staged, and a person has rolled 103 back. */
export async function openOldRoot(version, condition = "settled", options = {}) {
  const { stored = "root", meddle, wayOut, live, generation } = conditions[condition];
  const site = await openStored(version, stored, options);
  Object.assign(site, {
    nameOf: (id) => site.releases().find((name) => name.startsWith(`${id}-`)),
    publish: (id, commit, ...flags) =>
      site.job(jobOf(id, commit), "publish", site.build(buildOf(id)), ...layout, ...flags),
    click: () => site.job(jobOf(110), "publish"),
    unfreeze: () => expectOutcome("done", site.run("unfreeze")),
    async settle() {
      if (wayOut) await expectOutcome("done", site.run(...wayOut));
      expect(await site.run("status")).toMatchObject({ state: "settled", live: site.nameOf(live), generation });
    },
  });
  meddle?.(site);
  return site;
}
