import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { isWide, sampleOf } from "../rig/breadth.ts";
import { needRoot } from "../rig/namespace.ts";
import { installScript } from "../rig/raw-client.ts";
import { startSystem, systems } from "../rig/systems.ts";
import { readTree, writeTree } from "../rig/tree.ts";
import { makeServedSite } from "../rig/web.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** Text that does not compress below three quarters of its size. */
const noise = (seed) => createHash("shake256", { outputLength: 600_000 }).update(seed).digest("base64");
const oddNames = ["a b", "-n", "*", "é", "back\\slash", "two\nlines", "tab\t"];

/** Enough files to be hashed on several cores, of every kind that a build may hold. */
const buildOf = (id, more = {}) => ({
  "index.html": `page ${id}`,
  [`assets/${id}.js`]: `script ${id}`,
  ...Object.fromEntries(Array.from({ length: 40 }, (_, page) => [`docs/${page % 4}/${page}.html`, `text ${page}`])),
  ...Object.fromEntries(oddNames.map((name) => [`odd/${name}/${name}`, name])),
  "bin/tool": { executable: "#!/bin/sh" },
  latest: { link: "docs/0" },
  empty: {},
  ...more,
});

const keys = ["an ordinary", "a restricted"];
const matrix = sampleOf(Object.keys(systems), /Debian 13|26\.10/).flatMap((name, index) =>
  (isWide ? keys : [keys[index]]).map((key) => [name, key]),
);

test.for(matrix)("the life of a site on %s, with %s key", { timeout: 300_000 }, async ([name, key]) => {
  const site = await makeSiteOn(name, key === "a restricted");
  await adopt(site);
  await republish(site);
  await stageAndClick(site);
  await runAnApp(site);
  await rollBackAndRetire(site);
  await recover(site);
  await freeze(site);
  await reset(site);
  await inspect(site);
});

async function makeSiteOn(name, restricted) {
  const system = await startSystem(name);
  const root = join(system.home, "site");
  const site = await makeServedSite(undefined, { sshd: system, root, init: false });
  const script = await installScript();
  const step = async (outcome, running) => {
    const result = await running;
    expect(result.outcome, result.message).toBe(outcome);
    return result;
  };
  if (restricted) system.authorize(`restrict,command="${script} ${root}"`);
  return {
    ...site,
    restricted,
    /** Runs a command, which must end in `outcome`. */
    expect: (outcome, ...args) => step(outcome, site.run(...args)),
    accept: (id, tree, ...flags) => step("accepted", site.publish(id, tree, ...flags)),
    /** Runs a shell command in the root, as its owner. */
    byHand: (command) => system.asDeploy(`mkdir -p ${root} && cd ${root} && ${command}`),
    tree: () => readTree(site.path("current/")),
    /** What is in releases/, with what is still being deleted. */
    numbers: () => readdirSync(site.path("releases")).map((release) => release.split("-")[0]),
  };
}

async function adopt(site) {
  // The old site has an asset whose name is Latin-1, and so not UTF-8.
  await site.byHand(
    String.raw`mkdir -p old/assets && printf old >old/index.html && printf latin >old/assets/$'caf\xe9'`,
  );
  await site.expect("done", "init", "--project", "test", "--generation", 10, "--adopt", site.path("old"));
  expect(await site.nginx.get()).toBe("old");
  await site.accept(11, buildOf(11, { "edited.html": noise("a"), moved: noise("b") }));
  await site.expect("done", "verify");
}

async function republish(site) {
  const before = statSync(site.path("current/docs/0/0.html"));
  const build = buildOf(12, { "edited.html": `${noise("a")} and more`, "new/place": noise("b") });
  const { transfer, stderr } = await site.accept(12, build, "--exclude", "assets/[éa].js");
  expect(stderr.match(/warning.*/g)).toEqual([expect.stringContaining("matches nothing in this build")]);
  expect(transfer.bytes_sent).toBeLessThan(100_000);
  expect(site.tree()).toEqual(build);
  expect(statSync(site.path("current/docs/0/0.html"))).toMatchObject({ ino: before.ino, mtimeMs: before.mtimeMs });
  await site.expect("stale-rejected", "publish", site.build({ "index.html": "late" }), "--pipeline-id", 11);
}

async function stageAndClick(site) {
  await site.expect("done", "stage", site.build(buildOf(13)), "--pipeline-id", 13);
  expect(await site.nginx.get()).toBe("page 12");
  await site.expect("accepted", "publish", "--pipeline-id", 13);
  expect(site.tree()).toEqual(buildOf(13));
  const earlier = [1, 2, 3].map((slot) => readFileSync(site.path(`earlier/${slot}/index.html`), "utf8"));
  expect(earlier).toEqual(["page 12", "page 11", "old"]);
}

async function runAnApp(site) {
  const hook = { executable: '#!/bin/sh\necho "$(basename "$0") $PAWL_SWITCH $(id -un)" >>"$PAWL_ROOT/shared/log"' };
  await site.byHand("mkdir shared");
  writeTree(site.path("hooks"), { "before-switch": hook, "after-switch": hook });
  const before = statSync(site.path("current/docs/0/0.html"));
  expect(before.mode).toBe(0o100444);
  // The hook is new, so a retry gives the live release copies of the files that it shares.
  await site.expect("already-live", "publish", "--pipeline-id", 13);
  expect(statSync(site.path("current/docs/0/0.html"))).toMatchObject({ nlink: 1, mode: 0o100644 });
  await site.expect("done", "verify");
  await site.byHand("rm shared/log");
  await site.accept(14, buildOf(14), "--shared", "uploads", "--writable", "cache");
  expect(readFileSync(site.path("shared/log"), "utf8")).toBe(
    "before-switch publish deploy\nafter-switch publish deploy\n",
  );
  const copy = statSync(site.path("current/docs/0/0.html"));
  expect(copy).toMatchObject({ nlink: 1, mtimeMs: before.mtimeMs, mode: 0o100644 });
  await site.byHand(
    "printf photo >current/uploads/photo && printf hot >current/cache/page && printf order >current/odd/stray",
  );
  expect(readFileSync(site.path("shared/uploads/photo"), "utf8")).toBe("photo");
}

async function rollBackAndRetire(site) {
  const app = site.live();
  const { stderr } = await site.accept(15, buildOf(15), "--allow", "/uploads");
  expect(stderr).toContain("odd/stray");
  await site.expect("rolled-back", "rollback", "--expect", 15, "--reason", "test");
  expect(await site.nginx.get("/uploads/photo")).toBe("photo");
  await site.accept(16, buildOf(16), "--allow", "/uploads");
  expect((await site.accept(17, buildOf(17), "--keep-releases", 2)).stderr).toContain(`rescued/${app}`);
  await expect.poll(site.numbers, { timeout: 20_000 }).toEqual(["16", "17", "adopted"]);
  expect(readTree(site.path("rescued", app))).toEqual({ "odd/stray": "order" });
}

async function recover(site) {
  await site.byHand("ln -sfT releases/16-* current");
  expect(await site.expect("blocked", "status")).toMatchObject({ state: "foreign" });
  await site.expect("done", "recover", "--restore", "--reason", "test");
  expect(site.tree()).toEqual(buildOf(17));
}

async function freeze(site) {
  await site.expect("done", "freeze", "--reason", "test");
  await site.expect("refused", "publish", site.build(buildOf(18)), "--pipeline-id", 18);
  await site.expect("done", "unfreeze");
}

async function reset(site) {
  const command = ["reset", "--expect-generation", 17, "--generation", 5, "--reason", "test"];
  await site.expect(site.restricted ? "refused" : "done", ...command);
  expect(readFileSync(site.path("max-generation"), "utf8")).toBe(site.restricted ? "17\n" : "5\n");
}

async function inspect(site) {
  const { releases } = await site.expect("done", "status");
  expect(releases.find(({ role }) => role === "live")).toMatchObject({ pipeline_id: 17 });
  const { entries } = await site.expect("done", "history");
  const accepted = entries.filter(({ outcome }) => outcome === "accepted");
  expect(accepted.map((entry) => entry.pipeline_id)).toEqual([11, 12, 13, 14, 15, 16, 17]);
  const { findings } = await site.expect("done", "doctor");
  expect(findings).toContainEqual(expect.objectContaining({ subject: "tools", status: "ok" }));
  writeFileSync(site.path("current/odd/é/é"), "edited");
  expect((await site.expect("unverified", "verify")).message).toContain("odd/é/é");
}
