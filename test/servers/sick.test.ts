// A server that does not answer, or whose lock is held, keeps no other from acting.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { holdLock } from "../rig/trap.ts";
import { makeCluster, rowsOf } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

// Longer than any test, so that only the test's own mending ends the wait.
const patient = ["--connect-timeout", 600, "--lock-timeout", 600];
const eventually = (look) => expect.poll(look, { timeout: 40_000 });

/** From now on the server's connections get no byte back. Gives the function that lets them through. */
async function silence(cluster, { sshd, root, target }) {
  const gate = new EventTarget();
  const opened = once(gate, "open");
  const relay = createServer(async (client) => {
    client.on("error", () => {});
    await opened;
    const upstream = connect({ host: "127.0.0.1", port: sshd.port }).on("error", () => {});
    client.pipe(upstream).pipe(client);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => void relay.close());
  const via = relay.address().port;
  const { env } = cluster;
  env.PAWL_TARGET = env.PAWL_TARGET.replace(target, sshd.target(root, { via }));
  env.PAWL_KNOWN_HOSTS = env.PAWL_KNOWN_HOSTS.replaceAll(`:${new URL(target).port} `, `:${via} `);
  return () => gate.dispatchEvent(new Event("open"));
}

const sicknesses = { "is silent": silence, "has its lock held": (_, server) => holdLock(server) };

test.for(Object.keys(sicknesses))("the others roll back while one server %s, and it follows later", async (name) => {
  const cluster = await makeCluster();
  for (const id of [1, 2]) await cluster.publish(id);
  const mend = await sicknesses[name](cluster, cluster.servers[0]);
  const undo = cluster.rollback(2, ...patient);
  await eventually(cluster.lives).toEqual([2, 1, 1]);
  await mend();
  expect(rowsOf(await undo)).toEqual(Array(3).fill("rolled-back"));
});

test("--rollback-unverified does not wait for one server to record the check", async () => {
  const cluster = await makeCluster();
  const [sick, failing] = cluster.servers;
  await cluster.publish(1);
  failing.hook("after-switch", "until [[ -e go ]]; do sleep 0.1; done; [[ $PAWL_SWITCH != publish ]]");
  const publishing = cluster.publish(2, undefined, "--rollback-unverified", ...patient);
  await eventually(cluster.lives).toEqual([2, 2, 2]);
  const free = await holdLock(sick);
  await failing.as.deploy("touch go");
  await eventually(cluster.lives).toEqual([2, 1, 1]);
  await free();
  expect(await publishing).toMatchObject({ outcome: "unverified", live: sick.live() });
  expect(cluster.lives()).toEqual([1, 1, 1]);
  expect(sick.journal().map(({ check }) => check)).toContain("failed");
});

test("the others freeze while one server is silent", async () => {
  const cluster = await makeCluster();
  const mend = await silence(cluster, cluster.servers[0]);
  const freezing = cluster.run("freeze", "--reason", "Sale", ...patient);
  const frozen = () => cluster.servers.map((server) => existsSync(server.path(".pawl/freeze")));
  await eventually(frozen).toEqual([false, true, true]);
  mend();
  expect([(await freezing).outcome, frozen()]).toEqual(["done", [true, true, true]]);
});

test("a silent server that turns out to have a later release makes the rollback partial", async () => {
  const cluster = await makeCluster();
  const [ahead] = cluster.servers;
  for (const id of [1, 2]) await cluster.publish(id);
  await ahead.publish(3);
  const mend = await silence(cluster, ahead);
  const undo = cluster.rollback(2, ...patient);
  await eventually(cluster.lives).toEqual([3, 1, 1]);
  mend();
  expect([(await undo).outcome, cluster.lives()]).toEqual(["partial", [3, 1, 1]]);
});
