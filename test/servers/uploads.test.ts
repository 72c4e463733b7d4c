// The copies of one upload on several servers: their marker, their times, their base and their room.
import { randomBytes } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeSite } from "../rig/pawl.ts";
import { archiveOf, digestOfEntries, file, installScript, rawRequest, sendRaw, symlink } from "../rig/raw-client.ts";
import { makeTrap } from "../rig/trap.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** Local roots of an ordinary user, and commands that work on them `all`. */
async function makeRoots(...each) {
  const roots = await Promise.all(each.map((options) => makeLiveSite({ keep: 5, ...options })));
  const [first] = roots;
  const targets = roots.flatMap(({ root }) => ["--target", root]);
  const send = (command, id, tree, ...flags) =>
    first.run(command, first.build(tree), "--pipeline-id", id, ...targets, ...flags);
  const all = {
    ship: (id, more, ...flags) => expectOutcome("accepted", send("publish", id, app(id, more), ...flags)),
    stage: (id, more) => send("stage", id, app(id, more)),
  };
  return { roots, all };
}

const timesOf = (site, release = site.live()) =>
  Object.fromEntries(
    readdirSync(site.path("releases", release), { recursive: true })
      .map((path) => [path, statSync(site.path("releases", release, path))])
      .flatMap(([path, stats]) => (stats.isFile() ? [[path, stats.mtimeMs / 1000]] : [])),
  );
const markerOf = (site) => readdirSync(site.path("current")).filter((name) => name.startsWith("pawl-"));
const setClock = (site, ahead) => site.as.deploy(`echo $(($(date +%s) + ${ahead})) >.pawl/clock`);

test("a release has one marker wherever and however often it is uploaded, and another project's has another", async () => {
  const [first, second, other] = await Promise.all([makeLiveSite(), makeLiveSite(), makeLiveSite({ init: false })]);
  await other.run("init", "--project", "other", "--generation", 0);
  await second.stage(1);
  for (const site of [first, second, other]) await site.ship(1);
  expect(markerOf(first)).toEqual([expect.stringMatching(/^pawl-[\da-f]{32}\.txt$/)]);
  expect(markerOf(second)).toEqual(markerOf(first));
  expect(markerOf(other)).not.toEqual(markerOf(first));
  await expectOutcome("accepted", second.publish(2, app(1)));
  expect(markerOf(second)).not.toEqual(markerOf(first));
});

test("the base of a slow upload outlasts another pipeline's retention", async () => {
  const trap = makeTrap();
  const { roots, all } = await makeRoots({ env: trap.env }, {});
  const unchanged = { "large.txt": "unchanged" };
  await all.stage(2, unchanged);
  const slow = await trap.stop("before the upload", () => all.ship(10, unchanged));
  await all.ship(3);
  slow.resume();
  expect((await slow.result).stderr).not.toContain("altered");
  expect(roots.map((root) => root.page())).toEqual(["page 10", "page 10"]);
});

test.for(["fillBlocks", "fillInodes"])("after %s, a lower --keep-releases makes room", async (fill) => {
  const { roots, all } = await makeRoots({ disk: {} });
  const [full] = roots;
  const bulk = (id) => Object.fromEntries([...Array(30).keys()].map((name) => [`${id}-${name}`, randomBytes(20_000)]));
  for (const id of [1, 2, 3, 4]) await all.ship(id, bulk(id));
  // In the first one's mount namespace, as the client's script is.
  const second = `${full.dir}/zz`;
  await full.as.root(`install -d --owner=$(stat -c %u .) ${second}`);
  await expectOutcome("done", full.run("init", "--target", second, "--project", "test", "--generation", 0));
  await full.disk[fill]();
  const { servers } = await all.ship(5, {}, "--keep-releases", 1, "--target", second);
  expect([servers.length, full.kept()]).toEqual([2, [4, 5]]);
});

test("racing uploads each have a second of their own, the same on all servers, and none is wasted", async () => {
  const { roots, all } = await makeRoots({}, {});
  const ids = [...Array(12).keys()].map((index) => 101 + index);
  // With the clocks ahead, only the uploads move them.
  await setClock(roots[1], 400);
  const start = Number(await roots[1].as.deploy("cat .pawl/clock"));
  const results = await Promise.all(ids.map((id) => expectOutcome("done", all.stage(id))));
  const [first, second] = roots.map((root) => results.map(({ release }) => timesOf(root, release)));
  expect(second).toEqual(first);
  expect(first.map((times) => times["index.html"] - start).sort((a, b) => a - b)).toEqual(ids.map((id) => id - 100));
});

test.for([
  ["a new pipeline", 3],
  ["a retry of the live pipeline", 2],
])("a server that joined later gets the others' times by %s", async ([, id]) => {
  const { roots, all } = await makeRoots({}, {});
  const [late, old] = roots;
  const more = { empty: "", "odd\nname": "text" };
  await old.ship(1, more);
  await old.ship(2, more);
  const before = timesOf(old);
  await setClock(late, 100);
  await all.ship(id, more);
  expect(timesOf(late)).toEqual(timesOf(old));
  expect(timesOf(old)["conf/app.ini"]).toBe(before["conf/app.ini"]);
  await expectOutcome("done", late.run("verify"));
});

test("servers whose times differ already end with the same, and their earlier releases keep theirs", async () => {
  const { roots, all } = await makeRoots({}, {}, {});
  const more = { empty: "", altered: "as built", "changed back": "first" };
  for (const [index, root] of roots.entries()) {
    await setClock(root, 100 * index);
    await root.ship(1, index === 2 ? { ...more, "changed back": "other" } : more);
  }
  await roots[0].as.deploy(
    "echo 'an edit' >current/altered; touch -d '+250 seconds' current/altered; echo $(stat -c %Y current/altered) >.pawl/clock",
  );
  const before = roots.map((root) => [root.live(), timesOf(root)]);
  await all.ship(2, more);
  const [times, ...others] = roots.map((root) => timesOf(root));
  expect(others).toEqual([times, times]);
  for (const [index, [release, earlier]] of before.entries()) {
    expect(timesOf(roots[index], release)).toEqual(earlier);
    for (const path of ["index.html", "altered", "changed back"]) expect(times[path]).toBeGreaterThan(earlier[path]);
  }
  expect((await all.ship(3, more)).transfer.files_changed).toBe(1);
});

test("a plan dates only the files that arrive, and none far ahead", async () => {
  const site = await makeSite();
  const script = await installScript();
  const content = [file("old"), file("ahead"), symlink("link", "ahead")];
  const send = async (pipeline, plan) => {
    const request = rawRequest({ command: "publish", pipeline, digest: digestOfEntries(content), upload: true });
    return (await sendRaw(script, site.root, request, archiveOf(plan), archiveOf(content))).replies[0];
  };
  const paths = ["./old", "./link", "./missing", site.path("max-generation")];
  const plan = [file("1000.dated", `${paths.join("\0")}\0`), file("99999999999.dated", "./ahead\0")];
  expect((await send(1, plan)).outcome).toBe("accepted");
  const times = timesOf(site);
  expect([times.old, times.ahead, times.missing]).toEqual([1000, times[markerOf(site)[0]], undefined]);
  expect(statSync(site.path("max-generation")).mtimeMs).toBeGreaterThan(1e12);
  expect(await send(2, [file("soon.dated", "./old\0")])).toMatchObject({ outcome: "invalid", cause: "archive" });
});

test("an upload that brings another release's second gets one of its own, and a repeated upload keeps it", async () => {
  const site = await makeLiveSite();
  const script = await installScript();
  const time = Math.round(Date.now() / 1000) + 300;
  const stage = async (pipeline) => {
    const content = [file("index.html", `page ${pipeline}`)];
    const request = rawRequest({ command: "stage", pipeline, digest: digestOfEntries(content), upload: true, time });
    const { replies } = await sendRaw(script, site.root, request, archiveOf([]), archiveOf(content));
    return timesOf(site, replies[0].release)["index.html"] - time;
  };
  expect([await stage(1), await stage(2), await stage(1)]).toEqual([0, 1, 0]);
});
