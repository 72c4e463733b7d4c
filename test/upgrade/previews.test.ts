import { existsSync, readdirSync, readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { buildOf, jobOf } from "../fixtures/site.ts";
import { formatOf } from "../fixtures/stored.ts";
import { expectOutcome } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { snapshot } from "../rig/snapshot.ts";
import { openStored } from "./old-root.ts";
import { askOldScript } from "./old-script.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** The previews of 2.0.0: `live` (101), `removed` (102), `owed` (103), whose removal's hook failed, and `expired`. */
async function openPreviews(name = "previews") {
  const root = await openStored("2.0.0", name, { keep: 1 });
  const read = (path) => (existsSync(root.path(path)) ? readFileSync(root.path(path), "utf8") : undefined);
  const send = (command, preview, id, ...flags) =>
    root.job(jobOf(id), command, root.build(buildOf(id)), "--web-root", "public", "--preview", preview, ...flags);
  return Object.assign(root, {
    read,
    publish: (...args) => send("publish", ...args),
    stage: (...args) => send("stage", ...args),
    remove: (preview, id) => root.job(jobOf(id), "remove", "--preview", preview),
    page: (preview) => read(`previews/${preview}/current/public/index.html`),
  });
}

test("they are read without a write", async () => {
  const root = await openPreviews();
  const before = await snapshot(root.root);
  expect((await root.run("status")).previews).toMatchObject([{ name: "expired" }, { name: "live" }]);
  await expectOutcome("done", root.run("verify", "--preview", "live"));
  const { entries } = await root.run("history", "--preview", "removed");
  expect(entries.at(-1)).toMatchObject({ command: "remove", outcome: "done" });
  expect(await snapshot(root.root)).toEqual(before);
});

test("each keeps its order, and the first publish sweeps the expired one", async () => {
  const root = await openPreviews();
  await expectOutcome("accepted", root.publish("new", 105));
  expect(["new", "live", "expired"].map(root.page)).toEqual(["page 105", "page 101", undefined]);
  expect(readdirSync(root.path("previews/expired/releases"))).toEqual([]);
  await expectOutcome("done", root.run("verify", "--preview", "live"));
  for (const [name, id] of Object.entries({ unborn: 100, live: 100, removed: 102, owed: 103, expired: 104 })) {
    await expectOutcome("stale-rejected", root.publish(name, id));
    await expectOutcome("accepted", root.publish(name, 106));
    expect(readdirSync(root.path("previews", name, "releases"))).toHaveLength(1);
  }
});

test.for(["before", "after"])("the hook that a removal owes is run once, %s the first publish", async (when) => {
  const root = await openPreviews();
  root.hook("after-switch", `echo "$PAWL_SWITCH $PAWL_PREVIEW" >>${root.root}/hook.log`);
  if (when === "after") await expectOutcome("accepted", root.publish("new", 105));
  for (const name of ["owed", "owed", "removed"]) await expectOutcome("done", root.remove(name, 103));
  expect(root.read("hook.log").match(/remove (owed|removed)/g)).toEqual(["remove owed"]);
});

test("a publish that 2.0.0 did not finish is recovered by the next", async () => {
  const root = await openPreviews("previews.interrupted-publish");
  expect((await root.run("status", "--preview", "live")).state).toBe("interrupted");
  expect(await root.publish("live", 106)).toMatchObject({ exitCode: 0, state: "settled", generation: 106 });
  expect(root.page("live")).toBe("page 106");
});

test("a write into a new preview does not reach an old one", async () => {
  const root = await openPreviews();
  await root.as.deploy("echo 4000000000 >previews/expired/lease");
  await expectOutcome("accepted", root.publish("new", 105));
  await root.as.deploy("echo more >>previews/new/current/conf/app.ini || true");
  for (const name of ["live", "expired"]) await expectOutcome("done", root.run("verify", "--preview", name));
});

test.for(["live", "new"])("the outer root has format 2 until a publish is accepted, as of %s", async (name) => {
  const root = await openPreviews();
  await expectOutcome("stale-rejected", root.publish(name, 100));
  await expectOutcome("accepted", root.publish(name, 105, "--dry-run"));
  await expectOutcome("done", root.stage(name, 105));
  await expectOutcome("done", root.remove("expired", 104));
  expect(formatOf(root)).toBe(2);
  const removal = (preview) => ({ command: "remove", preview, pipeline: 200 });
  expect(await askOldScript("2.0.0", root, removal("owed"))).toMatchObject({ outcome: "done" });

  await expectOutcome("accepted", root.publish(name, 106));
  expect(formatOf(root)).toBe(3);
  const before = await snapshot(root.root);
  for (const preview of ["live", "new", "unborn"]) {
    const reply = await askOldScript("2.0.0", root, removal(preview));
    expect(reply).toMatchObject({ outcome: "refused", cause: "format", detail: "3" });
  }
  expect(await snapshot(root.root)).toEqual(before);
});

test.for(["fillBlocks", "fillInodes"])("after %s, one can still be removed", async (fill) => {
  const root = await openStored("2.0.0", "previews", { disk: {} });
  // 2.0.0 set no blocks aside for a preview's journal. The migration does.
  if (fill === "fillBlocks") await expectOutcome("accepted", root.publish(900, undefined, "--preview", "another"));
  await root.disk[fill]();
  await expectOutcome("done", root.run("remove", "--preview", "live"));
  expect(readdirSync(root.path("previews/live/releases"))).toEqual([]);
});
