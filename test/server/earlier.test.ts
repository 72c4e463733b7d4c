import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { earlierReleases } from "../../src/base/serving.ts";
import { app, expectOutcome, filesBelow, makeLiveSite, warningsOf } from "../rig/live.ts";
import { deployUid, needRoot } from "../rig/namespace.ts";
import { makeSite } from "../rig/pawl.ts";
import { makeTrap, relink } from "../rig/trap.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** What each link leads to: a pipeline id, or else the first word of the release's name. */
function earlier(site) {
  const slots = existsSync(site.path("earlier")) ? readdirSync(site.path("earlier")).sort() : [];
  return slots.map((slot, index) => {
    expect(slot).toBe(`${index + 1}`);
    const [, word] = /^\.\.\/releases\/(\w+)-[\w-]+$/.exec(readlinkSync(site.path("earlier", slot)));
    return Number(word) || word;
  });
}

/** Has the server note each call of a tool. Gives a function that takes the calls so far. */
function watchTool(site, tool) {
  const log = `${writeTree(`${site.dir}/calls`, { [tool]: "" })}/${tool}`;
  const spy = `#!/bin/sh\necho "$*" >>${log}\nexec /usr/bin/${tool} "$@"\n`;
  writeTree(site.tools, { [tool]: { executable: spy } });
  return async () => (await site.as.root(`cat ${log}; : >${log}; chmod 666 ${log}`)).split("\n");
}

const leak = { "assets/leak.js": "a secret" };
const withdraw = ["--exclude", "leak.js"];
const withdrawn = ({ stderr }) => Array.from(stderr.matchAll(/(\w+)-\S+ is withdrawn from/g), ([, id]) => id).sort();

test("the links are the other releases that were live, latest first and each once", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.ship(1);
  expect(existsSync(site.path("earlier"))).toBe(false);
  await site.shipAll(2, 3, 4, 5, 6);
  await site.stage(9);
  expect(earlier(site)).toEqual([5, 4, 3, 2]);
  expect(earlier(site)).toHaveLength(earlierReleases);
  expect(readFileSync(site.path("earlier/4/index.html"), "utf8")).toBe("page 2");
  await site.rollback(6);
  expect(earlier(site)).toEqual([6, 4, 3, 2]);
  await site.rollback(5, "--to", 1);
  expect(earlier(site)).toEqual([5, 6, 4, 3]);
  await site.rollback(1, "--to", 6);
  expect(earlier(site)).toEqual([1, 5, 4, 3]);
  await site.as.deploy("rm -r releases/[2-4]-*");
  await site.click(9);
  expect(earlier(site)).toEqual([6, 1, 5]);
});

test("they are set before `current` moves, from the last to the first, and only where they are wrong", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.shipAll(1, 2, 3);
  const calls = watchTool(site, "mv");
  const moves = async () => (await calls()).filter((call) => call.startsWith("-f -t"));
  await moves();
  await site.ship(4);
  expect(await moves()).toEqual([
    "-f -t earlier -- .pawl/meta/3 .pawl/meta/2 .pawl/meta/1",
    "-f -t . -- .pawl/current",
  ]);
  await site.rollback(4);
  expect(await moves()).toEqual(["-f -t earlier -- .pawl/meta/1", "-f -t . -- .pawl/current"]);
  await expectOutcome("done", site.run("reset", "--expect-generation", 4, "--generation", 3, "--reason", "test"));
  expect([await moves(), earlier(site)]).toEqual([[], [4, 2, 1]]);
});

test("a recovery sets them, and one that adopts a site too", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.shipAll(1, 2);
  relink(site, site.build({ "index.html": "by hand" }));
  await expectOutcome("done", site.recover("keep"));
  expect(earlier(site)).toEqual([2, 1]);
  await site.ship(3);
  expect(earlier(site)).toEqual(["adopted", 2, 1]);
  await site.as.deploy("rm -r current earlier");
  await expectOutcome("done", site.recover("restore"));
  expect(earlier(site)).toEqual(["adopted", 2, 1]);
});

test("a release with another web root is left out", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.shipAll(1, 2);
  for (const id of [3, 4]) await site.ship(id, { "public/index.html": `page ${id}` }, "--web-root", "public");
  expect(earlier(site)).toEqual([3]);
  await site.rollback(4, "--to", 1);
  expect(earlier(site)).toEqual([2]);
});

test("a preview has none", async () => {
  const site = await makeSite({ init: false });
  await expectOutcome("done", site.run("init", "--previews", "--project", "test", "--generation", 0));
  for (const id of [1, 2]) await expectOutcome("accepted", site.publish(id, undefined, "--preview", "mr-1"));
  expect([site.path("earlier"), site.path("previews/mr-1/earlier")].filter(existsSync)).toEqual([]);
});

test("after a run as root, the owner can still set them, and withdraw root's release", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.ship(1);
  site.serveAs("root");
  await site.ship(2, leak);
  expect(statSync(site.path("earlier")).uid).toBe(deployUid);
  site.serveAs("deploy");
  await site.ship(3, leak, ...withdraw);
  expect(warningsOf(await site.ship(4))).toBe("");
  expect(earlier(site)).toEqual([3, 1]);
});

describe("links that cannot be set stop no switch", () => {
  test.for([
    ["a file", "printf mine >earlier"],
    ["a link", "mkdir mine; ln -s x mine/4; ln -s mine earlier"],
    ["a directory with a file", "mkdir earlier; printf mine >earlier/1"],
    ["a directory with a directory", "mkdir -p earlier/1; printf mine >earlier/1/1"],
  ])("%s of the user's stays as it is", async ([, arrange]) => {
    const site = await makeLiveSite();
    await site.ship(1);
    await site.as.deploy(arrange);
    const mine = () => Object.entries(filesBelow(site.path())).filter(([path]) => /^(earlier|mine)/.test(path));
    const before = mine();
    expect(warningsOf(await site.ship(2))).toContain("could not be set");
    await expectOutcome("rolled-back", site.rollback(2));
    expect(mine()).toEqual(before);
  });

  test("and none is left that leads to a withdrawn release", async () => {
    const site = await makeLiveSite({ keep: 10 });
    await site.ship(1, leak);
    await site.shipAll(2, 3);
    writeTree(site.tools, { ln: { executable: '#!/bin/sh\ncase $* in *../*) exit 1 ;; esac\nexec /bin/ln "$@"' } });
    expect(warningsOf(await site.ship(4, {}, ...withdraw))).toContain("could not be set");
    expect(earlier(site)).toEqual([2]);
  });

  test("not even in a directory that another user has taken", async () => {
    const site = await makeLiveSite({ keep: 10 });
    await site.ship(1, leak);
    await site.ship(2);
    await site.as.root("chown root earlier");
    await site.ship(3, {}, ...withdraw);
    expect(earlier(site)).toEqual([]);
    await site.ship(4);
    expect(earlier(site)).toEqual([3, 2]);
  });
});

describe("--exclude", () => {
  test("withdraws each release that holds such a script, for good", async () => {
    const site = await makeLiveSite({ keep: 10 });
    for (const id of [1, 2, 3, 4, 5, 6]) await site.ship(id, [1, 4, 6].includes(id) ? leak : {});
    expect(withdrawn(await site.ship(7, leak, ...withdraw))).toEqual(["1", "4", "6"]);
    expect(earlier(site)).toEqual([5, 3, 2]);
    await expectOutcome("rolled-back", site.rollback(7));
    expect(withdrawn(await site.ship(8))).toEqual([]);
    expect(earlier(site)).toEqual([7, 5, 3, 2]);
    await site.ship(9, {}, "--keep-releases", 1);
    expect(readdirSync(site.path(".pawl/meta")).filter((name) => name.endsWith(".withdrawn"))).toEqual([]);
  });

  const many = Array.from({ length: 199 }, (_, index) => `**/some/${index}/**/*.{js,css}`);
  test.for([
    ["a/?.js", "a/語.js", "a/ee.js"],
    ["a/[éa].js", "a/é.js", "a/è.js"],
    ["/private", "private/.deep/font.woff2", "lib/private/app.js"],
    ["*.{map,wasm}", "a/new\nline.wasm", "app.js.map"],
    ["(a)+$.css", "b/(a)+$.css", "b/aa.css"],
    ["\\e\nb.mjs", "e\nb.mjs", "e.mjs"],
    ["assets/admin-*.js", "assets/admin-B7xK2mQ9.js.gz", "assets/admin-B7xK2mQ9.js.map.gz"],
    ["admin.js", "x/admin.js.gz", "x/admin.jsx.gz"],
    ["/a.css", "a.css.br", "a.css.brand.css"],
    ["/private", "private/a.wasm.zst", "private/dump.sql.gz"],
    ["last.js", "last.js", "first.js", many],
  ])("%j withdraws for %j, and not for %j", async ([glob, named, other, more = []]) => {
    const site = await makeLiveSite({ keep: 10 });
    await site.ship(1, { [named]: "" });
    await site.ship(2, { [other]: "" });
    await site.ship(3, {}, ...[...more, glob].map((each) => `--exclude=${each}`));
    expect(earlier(site)).toEqual([2]);
  });

  test("searches an adopted site, whatever its names, and takes a search that fails for a match", async () => {
    const site = await makeLiveSite({ keep: 10, init: false });
    await site.as.deploy(String.raw`mkdir -p old/private; touch old/index.html old/private/$'caf\xe9.js'`);
    await expectOutcome("done", site.run("init", "--project", "t", "--generation", 1, "--adopt", site.path("old")));
    await site.ship(2, {}, ...withdraw);
    expect(earlier(site)).toEqual(["adopted"]);
    expect(withdrawn(await site.ship(3, {}, "--exclude", "private"))).toEqual(["adopted"]);
    await site.as.root("mkdir -m 700 current/closed");
    expect(warningsOf(await site.ship(4, {}, "--exclude", "other"))).toContain("could not be searched");
    expect(earlier(site)).toEqual([2]);
  });

  test("of a shared script withdraws nothing", async () => {
    const site = await makeLiveSite();
    writeTree(site.path("shared"), { "config.js": "the server's" });
    await site.ship(1, {}, "--shared", "config.js");
    await site.ship(2, { "config.js": "built" }, "--shared", "config.js", "--exclude", "config.js");
    expect(earlier(site)).toEqual([1]);
  });

  test("costs no search while it stays the same", async () => {
    const site = await makeLiveSite({ keep: 10 });
    const calls = watchTool(site, "find");
    const searches = async () => (await calls()).filter((call) => call.includes("-lname"));
    await searches();
    await site.ship(1);
    await site.ship(2, {}, ...withdraw);
    expect(await searches()).not.toEqual([]);
    await site.ship(3, {}, ...withdraw);
    expect(await searches()).toEqual([]);
  });

  test("counts from the stage and from the click, also for what went live in between", async () => {
    const site = await makeLiveSite({ keep: 10 });
    await site.ship(1, { "other.js": "" });
    await site.stage(4, leak, ...withdraw);
    await site.stage(5, leak, ...withdraw);
    await site.ship(2, leak);
    expect(earlier(site)).toEqual([1]);
    expect(withdrawn(await site.click(4))).toEqual(["2"]);
    expect(withdrawn(await site.click(5, "--exclude", "other.js"))).toEqual(["1"]);
    expect(earlier(site)).toEqual([4]);
  });

  test("counts for a release that went live while the publish waited, and for a recovery", async () => {
    const trap = makeTrap();
    const site = await makeSite({ env: trap.env });
    await site.publish(1);
    const waiting = await trap.stop("at the lock", () => site.publish(3, undefined, ...withdraw));
    await site.publish(2, app(2, leak));
    waiting.resume();
    expect([withdrawn(await waiting.result), earlier(site)]).toEqual([["2"], [1]]);

    await site.publish(4, app(4, leak));
    await trap.kill("after the intent", () => site.publish(5, undefined, ...withdraw));
    expect(withdrawn(await site.run("recover", "--finish", "--reason", "test"))).toEqual(["4"]);
    expect(earlier(site)).toEqual([3, 1]);
  });

  test("withdraws nothing in a dry run, or in a publish that is stale or vetoed", async () => {
    const site = await makeLiveSite({ keep: 10 });
    await site.ship(2, leak);
    await site.ship(3);
    const { ino } = lstatSync(site.path("earlier/1"));
    await expectOutcome("accepted", site.publish(4, undefined, ...withdraw, "--dry-run"));
    await expectOutcome("stale-rejected", site.publish(1, undefined, ...withdraw));
    site.hook("before-switch", "exit 1");
    await expectOutcome("refused", site.publish(4, undefined, ...withdraw));
    expect([earlier(site), lstatSync(site.path("earlier/1")).ino]).toEqual([[2], ino]);
    site.hook("before-switch", "");
    await site.ship(5);
    expect(earlier(site)).toEqual([3, 2]);
  });
});

test("a retry with a new --exclude says that it withdrew nothing", async () => {
  const site = await makeLiveSite({ keep: 10 });
  await site.ship(1, leak);
  await site.ship(2, {}, "--exclude", "other.js");
  const retry = (...flags) => expectOutcome("already-live", site.publish(2, app(2), ...flags));
  expect((await retry(...withdraw)).stderr).toMatch(/nothing was withdrawn.*\n.*new pipeline/);
  expect(earlier(site)).toEqual([1]);
  for (const flags of [[], ["--exclude", "other.js"]])
    expect((await retry(...flags)).stderr).not.toContain("withdrawn");
});
