import { beforeEach, describe, expect, test } from "vitest";
import { commitOf } from "../fixtures/site.ts";
import { writtenInto } from "../fixtures/stored.ts";
import { expectOutcome, filesBelow } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { snapshot } from "../rig/snapshot.ts";
import { conditions, oldRoots, openOldRoot } from "./old-root.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** The releases that have been live. In 2.0.0's root, 900 is from before a reset. */
const pastOf = { "1.0.0": [105, 104, 103, 102, 101], "2.0.0": [105, 103, 102, 101, 900, "adopted"] };

async function expectEachToServe(site, version) {
  const others = pastOf[version].filter((id) => site.nameOf(id) !== site.live());
  for (const id of others) {
    await expectOutcome("rolled-back", site.rollback("current", "--to", site.nameOf(id)));
    expect(site.page("public/index.html")).toBe(`page ${id === "adopted" ? 7 : id}`);
    const written = Object.keys(writtenInto[version][id] ?? {});
    if (written.length === 0) await expectOutcome("done", site.run("verify"));
    if (written.includes("logs/stray.log")) {
      expect((await expectOutcome("unverified", site.run("verify"))).message).toContain("logs/stray.log");
    }
  }
}

describe.for(oldRoots)("a root of %s, %s,", ([version, condition]) => {
  const { state, generation } = conditions[condition];

  test("is read without a write, and each of its releases can be rolled back to", async () => {
    const site = await openOldRoot(version, condition);
    const before = await snapshot(site.root);
    expect(await site.run("status")).toMatchObject({ state, outcome: state === "settled" ? "done" : "blocked" });
    expect((await site.run("history")).entries).toEqual(site.journal());
    await site.run("verify");
    expect(await snapshot(site.root)).toEqual(before);

    await expectOutcome(state === "settled" ? "stale-rejected" : "blocked", site.publish(104));
    await site.settle();
    await expectOutcome("done", site.run("verify"));
    await expectEachToServe(site, version);
    expect((await site.run("status")).generation).toBe(generation);
  });

  test("takes the click of its staged release, keeps its order and its releases, and retires them with no loss", async () => {
    const site = await openOldRoot(version, condition);
    const journal = site.journal();
    await site.settle();
    if (version === "2.0.0") await expectOutcome("done", site.run("approve", 110));
    await expectOutcome("accepted", site.click());
    expect(site.page("public/index.html")).toBe("page 110");
    await expectOutcome("done", site.run("verify"));
    await site.unfreeze();
    await expectOutcome("stale-rejected", site.publish(109));
    const undone = condition === "interrupted in a rollback" ? [103, 105] : [103];
    for (const id of undone) await expectOutcome("refused", site.publish(111, commitOf(id)));
    await expectEachToServe(site, version);

    for (const id of [112, 113]) await expectOutcome("accepted", site.publish(id, undefined, "--keep-releases", 1));
    expect(site.kept()).toEqual([112, 113]);
    expect(site.nameOf("adopted") !== undefined).toBe(version === "2.0.0");
    // Only the superuser can empty the release that it published.
    const isRoots = (name) => condition === "published by the superuser" && /^\.?106-/.test(name);
    expect(site.remnants().filter((name) => !isRoots(name))).toEqual([]);
    const rescued = Object.entries(site.rescued()).map(([path, text]) => [path.replace(/-\w+/, ""), text]);
    const written = Object.entries(writtenInto[version]).flatMap(([id, files]) =>
      Object.entries(files).map(([path, text]) => [`${id}/${path}`, text]),
    );
    expect(Object.fromEntries(rescued)).toEqual(Object.fromEntries(written));
    expect(filesBelow(site.path("shared"))).toEqual({
      ".env": "APP_KEY=example",
      "public/uploads/photo.txt": "a visitor's photo",
    });
    expect(site.journal().slice(0, journal.length)).toEqual(journal);
  });
});

test.for(["1.0.0", "2.0.0"])(
  "a publish that %s did not finish can be given up, and stays shut out",
  async (version) => {
    const site = await openOldRoot(version, "interrupted in a publish");
    expect(await site.recover("keep")).toMatchObject({ outcome: "done", live: site.nameOf(105), generation: 106 });
    await expectOutcome("stale-rejected", site.publish(106));
  },
);

test("the freeze of 2.0.0 holds, with its approval, also after the first publish", async () => {
  const site = await openOldRoot("2.0.0");
  expect(await site.run("status")).toMatchObject({ frozen: true, approved: 110 });
  expect((await expectOutcome("refused", site.publish(106))).message).toContain("Until checkout is mended");
  await expectOutcome("accepted", site.click());
  await expectOutcome("refused", site.publish(111));
});

test("undo after undo in a root of 2.0.0 skips what was rolled back, and goes on past the reset", async () => {
  const site = await openOldRoot("2.0.0");
  for (const id of [102, 101, 900]) {
    await expectOutcome("rolled-back", site.rollback(site.live()));
    expect(site.live()).toBe(site.nameOf(id));
  }
});

test("a release of 2.0.0 from before a reset is still no evidence after the first publish", async () => {
  const site = await openOldRoot("2.0.0");
  await expectOutcome("accepted", site.click());
  await expectOutcome("rolled-back", site.rollback(110, "--to", 900));
  await site.as.deploy("rm max-generation");
  expect(await site.run("init")).toMatchObject({ outcome: "done", generation: 110 });
});

describe.for(["1.0.0", "2.0.0"])("a file that was altered under %s", (version) => {
  test.for(["before", "after"])("blocks a rollback %s the first publish, and is rescued", async (when) => {
    const site = await openOldRoot(version);
    const name = site.nameOf(102);
    // Neither its size nor its time shows it.
    await site.as.deploy(`cd releases/${name}/public; touch -r index.html ../time; printf 'page XXX' >index.html
      touch -r ../time index.html; rm ../time`);
    if (when === "after") await expectOutcome("accepted", site.click());
    await expectOutcome("refused", site.rollback("current", "--to", 102));
    await site.unfreeze();
    for (const id of [112, 113]) await expectOutcome("accepted", site.publish(id, undefined, "--keep-releases", 1));
    expect(site.rescued(name)).toEqual({ "public/index.html": "page XXX" });
  });
});
