// Servers that have missed decisions, and so remember different pasts.
import { mkdirSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { holdLock } from "../rig/trap.ts";
import { makePair, rowsOf } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test.for([false, true])("two undos go to what was live last on any server (reversed: %s)", async (reversed) => {
  const { all, ahead, lives } = await makePair({ reversed });
  await all.publish(4);
  for (const id of [5, 6]) await ahead.publish(id);
  await all.publish(7);
  const status = await all.run("status");
  expect([status.outcome, status.rollback_target]).toEqual(["done", undefined]);
  expect(status.message).not.toContain("would return to");
  expect(status.message).toContain("--dry-run");
  expect([(await all.rollback(7)).outcome, lives()]).toEqual(["partial", [7, 6]]);
  expect([(await all.rollback(6)).outcome, lives()]).toEqual(["partial", [7, 5]]);
  expect([(await all.rollback(5)).outcome, lives()]).toEqual(["rolled-back", [4, 4]]);
});

test("an automatic rollback does not follow a server whose target the others have retired", async () => {
  const { all, ahead, lives } = await makePair({ env: { PAWL_KEEP_RELEASES: "2" } });
  await all.publish(4);
  for (const id of [5, 6]) await ahead.publish(id);
  mkdirSync(ahead.path("hooks"), { recursive: true });
  writeFileSync(ahead.path("hooks/after-switch"), "#!/bin/bash\n[[ $PAWL_SWITCH != publish ]]\n", { mode: 0o755 });
  const { outcome } = await all.publish(7, undefined, "--rollback-unverified");
  expect([outcome, lives()]).toEqual(["partial", [7, 6]]);
});

test("a release counts as rolled back no longer once another server has returned to it", async () => {
  const { all, ahead, lives } = await makePair();
  for (const id of [1, 2]) await all.publish(id);
  await all.rollback(2);
  await ahead.rollback("current", "--to", 2);
  await all.publish(3);
  expect([(await all.rollback(3)).outcome, lives()]).toEqual(["rolled-back", [2, 2]]);
});

test("a server that missed a rollback and has retired its target keeps no other from going back", async () => {
  const { all, behind, lives } = await makePair({ env: { PAWL_KEEP_RELEASES: "2" } });
  for (const id of [1, 2]) await all.publish(id);
  const free = await holdLock(behind);
  expect(rowsOf(await all.rollback(2, "--lock-timeout", 1))).toEqual(["busy", "rolled-back"]);
  await free();
  await all.publish(3);
  const undo = await all.rollback(3);
  expect([undo.outcome, lives()]).toEqual(["partial", [3, 1]]);
  expect(undo.servers[0].note).toContain("lacks the release");
});

test("the site that a new server adopted is not taken for the latest release", async () => {
  const { all, behind, ahead, lives } = await makePair({ init: false });
  const init = (server, generation) =>
    server.run("init", "--project", "test", "--generation", generation, "--adopt", all.build({ "index.html": "old" }));
  await init(ahead, 0);
  await ahead.publish(2);
  await init(behind, 8);
  await all.publish(9);
  expect([(await all.rollback(9)).outcome, lives()]).toEqual(["partial", [9, 2]]);
});
