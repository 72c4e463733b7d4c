import { unlinkSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makeCluster, makeLocalCluster, rowsOf } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const returnTo = (cluster, id) => cluster.rollback("current", "--to", id);

test("with any one server down an undo is partial, and only its retry brings that server into line", async () => {
  const cluster = await makeCluster();
  await cluster.publish(10);
  for (const [index, { link, name }] of cluster.servers.entries()) {
    const id = 11 + index;
    const butThatOne = (others, that) => [0, 1, 2].map((other) => (other === index ? that : others));
    await cluster.publish(id);
    link.isDown = true;
    const undo = await cluster.rollback(id);
    expect([undo.outcome, undo.exitCode, rowsOf(undo)]).toEqual(["partial", 86, butThatOne("rolled-back", "failed")]);
    expect(undo.message).toContain(`${name} | Could not connect`);
    expect(undo.message).not.toContain("The site did not change");
    link.isDown = false;
    expect((await cluster.publish(id)).outcome).toBe("stale-rejected");
    expect(cluster.lives()).toEqual(butThatOne(10, id));
    const retry = await cluster.rollback(id);
    expect([retry.outcome, rowsOf(retry)]).toEqual(["rolled-back", butThatOne("already-live", "rolled-back")]);
    expect(cluster.lives()).toEqual([10, 10, 10]);
  }
  expect((await cluster.rollback(13)).outcome).toBe("already-live");
});

test("a server whose link stays takes the generation, and the default target is one that none rolled back", async () => {
  const cluster = await makeLocalCluster();
  const [first, second] = cluster.servers;
  await cluster.publish(1);
  await first.publish(2);
  expect(await cluster.rollback(1)).toMatchObject({ outcome: "refused", cause: "not-expected" });
  expect(first.journal().at(-1)).toMatchObject({ command: "rollback", cause: "not-expected" });
  expect((await cluster.rollback(2)).servers).toMatchObject([
    { outcome: "rolled-back", generation: 2 },
    { outcome: "already-live", generation: 2 },
    { outcome: "already-live", generation: 2 },
  ]);
  expect((await second.publish(2)).outcome).toBe("stale-rejected");

  await cluster.publish(3);
  await second.rollback(3);
  await cluster.publish(4);
  expect((await cluster.rollback(4)).outcome).toBe("rolled-back");
  expect(cluster.lives()).toEqual([1, 1, 1]);
  expect((await returnTo(cluster, 4)).outcome).toBe("rolled-back");
  expect(cluster.lives()).toEqual([4, 4, 4]);
});

test("servers at one position with different releases are brought together", async () => {
  const cluster = await makeLocalCluster();
  const [first, second] = cluster.servers;
  for (const id of [1, 2, 3]) await cluster.publish(id);
  await first.rollback(3);
  await second.rollback(3, "--to", 1);
  expect((await returnTo(cluster, 1)).outcome).toBe("rolled-back");
  expect(cluster.lives()).toEqual([1, 1, 1]);
});

test("a server that was just added leads no rollback, and catches up at the next publish", async () => {
  const cluster = await makeLocalCluster({ init: false });
  const all = cluster.env.PAWL_TARGET;
  cluster.env.PAWL_TARGET = all.split("\n").slice(1).join("\n");
  await cluster.run("init", "--project", "test", "--generation", 0);
  for (const id of [1, 2]) await cluster.publish(id);
  cluster.env.PAWL_TARGET = all;
  expect(await cluster.run("init", "--project", "test", "--generation", 8)).toMatchObject({ outcome: "done" });
  const undo = await cluster.rollback(2);
  expect([undo.outcome, rowsOf(undo)]).toEqual(["partial", ["refused", "rolled-back", "rolled-back"]]);
  expect(undo.servers[0].note).toContain("catches up at the next publish");
  expect(undo.servers[0].note).toContain("take it out of the load balancer");
  expect((await cluster.publish(9)).outcome).toBe("accepted");
  expect(cluster.lives()).toEqual([9, 9, 9]);
});

test("a rollback returns each server to the site that it adopted, and a freeze acts on those that answer", async () => {
  const cluster = await makeCluster({ init: false });
  const old = cluster.build({ "index.html": "before pawl" });
  await cluster.run("init", "--project", "test", "--generation", 1, "--adopt", old);
  await cluster.publish(2);
  expect((await cluster.rollback(2)).outcome).toBe("rolled-back");
  expect(cluster.servers.map((server) => server.page())).toEqual(Array(3).fill("before pawl"));
  expect((await cluster.run("status")).outcome).toBe("done");

  cluster.servers[0].link.isDown = true;
  const frozen = await cluster.run("freeze", "--reason", "Sale");
  expect([frozen.outcome, rowsOf(frozen)]).toEqual(["partial", ["failed", "done", "done"]]);
  cluster.servers[0].link.isDown = false;
  expect((await cluster.publish(3)).outcome).toBe("refused");
});

test("a dry run says what each server would do", async () => {
  const cluster = await makeLocalCluster();
  for (const id of [1, 2]) await cluster.publish(id);
  const whole = await cluster.rollback(2, "--dry-run");
  expect(whole).toMatchObject({ outcome: "rolled-back", changes: { changed: ["index.html"] } });
  unlinkSync(cluster.servers[2].path("current"));
  const part = await cluster.rollback(2, "--dry-run");
  expect([part.outcome, rowsOf(part)]).toEqual(["partial", ["rolled-back", "rolled-back", "blocked"]]);
  expect(part.message).toMatch(/^Only 2 of 3 servers would follow/);
  expect(cluster.lives()).toEqual([2, 2, Number.NaN]);
});
