import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { expect } from "vitest";
import { freezeTree, thawTree } from "./frozen-tree.ts";
import { deployUid } from "./namespace.ts";
import { makeUserSite, webUid } from "./users.ts";

let emptyRoot = "";

/** A build with a page that changes, beside a file that does not. */
export const app = (id, more = {}) => ({
  "index.html": `page ${id}`,
  "conf/app.ini": "debug = off",
  uploads: {},
  ...more,
});

/**
 * A `makeUserSite` that publishes `app`. It keeps only the live release and the one before, unless `keep` says more, so
 * two publishes retire a release. `frozen` is a root to start from, as `freezeTree` gives it.
 */
export async function makeLiveSite({ keep = 1, env, init = true, frozen, ...options } = {}) {
  // A copy is quicker than an init, but lacks the blocks that pawl reserves on a small disk.
  if (init && !options.disk) frozen ??= emptyRoot;
  const site = await makeUserSite({
    ...options,
    init: init && !frozen,
    env: { PAWL_KEEP_RELEASES: `${keep}`, ...env },
  });
  if (frozen) {
    thawTree(frozen, site.path());
    await site.as.root(`find . -mindepth 1 -exec chown -h ${deployUid}:${deployUid} {} +`);
  } else if (init) emptyRoot = freezeTree(site.path());
  const names = () => readdirSync(site.path("releases")).sort();
  return Object.assign(site, {
    /** Publishes `app`, which must be accepted. */
    ship: async (id, more = {}, ...flags) => expectOutcome("accepted", site.publish(id, app(id, more), ...flags)),
    /** Ships each, and gives the last result. */
    async shipAll(...ids) {
      for (const id of ids.slice(0, -1)) await site.ship(id);
      return site.ship(ids.at(-1));
    },
    stage: (id, more = {}, ...flags) => site.run("stage", site.build(app(id, more)), "--pipeline-id", id, ...flags),
    click: (id, ...flags) => site.run("publish", "--pipeline-id", id, ...flags),
    recover: (mode) => site.run("recover", `--${mode}`, "--reason", "test"),
    releases: () => names().filter((name) => !name.startsWith(".")),
    /** The pipeline ids in releases/. */
    kept: () =>
      names()
        .flatMap((name) => Number.parseInt(name, 10) || [])
        .sort((a, b) => a - b),
    /** What is left of retired releases. */
    remnants: () => names().filter((name) => name.startsWith(".") && /\d-[\da-f]{8}/.test(name)),
    rescued: (release = "") => filesBelow(site.path("rescued", release)),
    /** Lets the web server's user write to these paths of the root, as an operator would. */
    openToWeb: (paths) => site.as.deploy(`chgrp ${webUid} ${paths} && chmod g+w ${paths}`),
  });
}

/** Awaits a command's result, and shows its log if the outcome is another. */
export async function expectOutcome(outcome, running) {
  const result = await running;
  expect(result.outcome, result.stderr).toBe(outcome);
  return result;
}

/** Each file's content and each link's `{ link }` by path, both in Latin-1, so that any bytes survive. */
export function filesBelow(dir, prefix = "") {
  const bytesOf = (path) => Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, "latin1")]);
  if (!existsSync(dir)) return {};
  const entries = readdirSync(bytesOf(prefix), "latin1").flatMap((name) => {
    const path = prefix + name;
    const stats = lstatSync(bytesOf(path));
    if (stats.isDirectory()) return Object.entries(filesBelow(dir, `${path}/`));
    if (stats.isSymbolicLink()) return [[path, { link: readlinkSync(bytesOf(path), "latin1") }]];
    return [[path, stats.isFile() ? readFileSync(bytesOf(path), "latin1") : { special: true }]];
  });
  return Object.fromEntries(entries);
}

/** The warnings in a command's log, with the lines that continue them. */
export function warningsOf({ stderr, outcome }) {
  const log = stderr.slice(0, `\n${stderr}`.lastIndexOf(`\n${outcome}: `));
  return log.match(/^warning: .*/ms)?.[0] ?? "";
}
