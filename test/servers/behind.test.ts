// What a publish or a rollback says and does when one server is behind.
import { existsSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makePair } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const script = "assets/admin-B7xK2mQ9.js";
const leaky = { "index.html": "page", [script]: "secret" };
const servesScript = (server) => [1, 2, 3, 4].some((slot) => existsSync(server.path("earlier", `${slot}`, script)));

test.for([
  ["still has it", [], "5"],
  ["has retired it", [132], "2"],
])("a server that missed a withdrawal makes up for it, when the other %s", async ([, later, keep]) => {
  const { all, ahead } = await makePair({ env: { PAWL_KEEP_RELEASES: keep } });
  await all.publish(130, leaky);
  await ahead.publish(131, undefined, "--exclude", "assets/admin-*.js");
  for (const id of later) await ahead.publish(id);
  const { outcome, stderr } = await all.publish(133);
  expect([outcome, all.servers.map(servesScript)]).toEqual(["accepted", [false, false]]);
  expect(stderr).toMatch(/130-\w+ is withdrawn from open tabs/);
});

test("stage and publish speak by the server that was furthest on, and withdraw nothing without cause", async () => {
  const { all, ahead } = await makePair();
  await all.publish(110, leaky);
  const { release } = await ahead.publish(113);
  const staged = await all.run("stage", all.build({ "index.html": "new" }), "--pipeline-id", 114);
  expect(staged.message).toContain(`serves ${release}.`);
  expect((await all.run("publish", "--pipeline-id", 114)).message).toContain(`in place of ${release}.`);
  expect(all.servers.map(servesScript)).toEqual([true, true]);
});

test("a rollback speaks by the server that was furthest on, and one that missed the last marks its release", async () => {
  const { all, behind, ahead } = await makePair();
  for (const id of [101, 106]) await all.publish(id);
  const { release } = await all.publish(108);
  await ahead.rollback(108);
  expect((await all.rollback(106)).message).toMatch(/^101-\w+ is live again, in place of 106-\w+\. /);
  expect(behind.journal().at(-1).after.undone).toEqual([release]);
});
