import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { startPawl } from "../rig/pawl.ts";
import { makeCluster, makeLocalCluster, rowsOf } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("each server gets only what it lacks, and all serve one marker and one ETag", async () => {
  const cluster = await makeCluster();
  const [first, second] = cluster.servers;
  const tree = (id) => ({ "index.html": `page ${id}`, "large.bin": large });
  const large = randomBytes(1e6);
  // Alone, the first server gets the large file early, and its clock runs ahead of the others'.
  await first.publish(1, tree(1));
  await first.as.deploy("echo $(($(date +%s) + 100)) >.pawl/clock");
  const result = await cluster.publish(2, tree(2));
  expect(result).toMatchObject({ outcome: "accepted", check: "live", generation: 2 });
  expect(result.servers).toEqual(
    cluster.servers.map(({ target }) => ({ target, outcome: "accepted", live: result.release, generation: 2 })),
  );
  expect(Math.round(result.transfer.bytes_sent / 1e6)).toBe(2);
  expect(result.stderr).toMatch(/\nSERVER +OUTCOME +LIVE +GENERATION +NOTE(\nssh:\S+ +accepted +2-\w+ +2){3}$/);
  const etags = await Promise.all(
    cluster.servers.map(async ({ nginx }) => (await fetch(nginx.url)).headers.get("etag")),
  );
  expect(new Set(etags).size).toBe(1);

  // One server is there already, as after a job that was cut short.
  await second.publish(3, tree(3));
  expect(rowsOf(await cluster.publish(3, tree(3)))).toEqual(["accepted", "already-live", "accepted"]);
  const markers = await Promise.all(cluster.servers.map(({ as }) => as.deploy("cat current/pawl-*.txt")));
  expect(new Set(markers).size).toBe(1);
  expect((await cluster.publish(3, tree(3))).outcome).toBe("already-live");
  expect(await cluster.publish(2, tree(2))).toMatchObject({ outcome: "stale-rejected", exitCode: 80 });
});

test("a server that is down, full, frozen or vetoes leaves every server unchanged, and is named", async () => {
  const cluster = await makeCluster({ each: [{}, { disk: { megabytes: 16 } }, {}] });
  const [, odd] = cluster.servers;
  await cluster.publish(1);
  const troubles = [
    ["failed", /Could not connect/, () => Object.assign(odd.link, { isDown: true })],
    ["refused", /frozen: "Sale"/, () => odd.run("freeze", "--reason", "Sale")],
    ["refused", /before-switch \| not today/, () => odd.hook("before-switch", "echo not today; exit 1")],
    ["failed", /No space left|could not write/, () => odd.disk.fillBlocks()],
  ];
  for (const [outcome, cause, arrange] of troubles) {
    await arrange();
    const result = await cluster.publish(2);
    expect([result.outcome, rowsOf(result), cluster.lives()]).toEqual([outcome, ["done", outcome, "done"], [1, 1, 1]]);
    expect(result.message).toMatch(/^The site did not change, on any server/);
    expect(result.stderr.split("\n").find((line) => cause.test(line))).toMatch(`${odd.name} | `);
    odd.link.isDown = false;
    await odd.run("unfreeze");
    await odd.as.root("rm -rf hooks");
  }
  await odd.disk.free();
  expect((await cluster.publish(2)).outcome).toBe("accepted");
});

test("a server that is cut off while it waits for a slow one leaves every server unchanged", async () => {
  const cluster = await makeCluster();
  const [quick, slow] = cluster.servers;
  slow.hook("before-switch", "until [[ -e $PAWL_ROOT/go ]]; do sleep 0.1; done; sleep 1");
  quick.hook("before-switch", "touch $PAWL_ROOT/ready");
  const publishing = cluster.publish(1);
  await expect.poll(() => existsSync(quick.path("ready")), { timeout: 30_000 }).toBe(true);
  await sleep(1000);
  quick.link.cut();
  await slow.as.deploy("touch go");
  const result = await publishing;
  expect([result.outcome, rowsOf(result)]).toEqual(["failed", ["failed", "done", "done"]]);
  expect(cluster.servers.map((server) => server.live())).toEqual([undefined, undefined, undefined]);
});

test("before-switch runs once on each, and an after-switch that fails on one takes them all back", async () => {
  const cluster = await makeCluster();
  const [, odd] = cluster.servers;
  await cluster.publish(1);
  for (const server of cluster.servers) server.hook("before-switch", 'echo "for $PAWL_SWITCH"');
  odd.hook("after-switch", "[[ $PAWL_RELEASE != 2-* ]]");
  await cluster.run("stage", cluster.build({ "index.html": "page 2" }), "--pipeline-id", 2);
  const result = await cluster.run("publish", "--pipeline-id", 2, "--rollback-unverified");
  expect([result.outcome, rowsOf(result), cluster.lives()]).toEqual([
    "unverified",
    Array(3).fill("rolled-back"),
    [1, 1, 1],
  ]);
  expect(result.message).toContain(`did not pass on ${odd.name};`);
  expect(result.stderr.match(/^\S+(?= \| before-switch \| for publish$)/gm).sort()).toEqual(
    cluster.servers.map(({ name }) => name).sort(),
  );
});

test("a click on servers that have different builds of the pipeline switches none", async () => {
  const cluster = await makeLocalCluster();
  const stage = (site, page) => site.run("stage", site.build({ "index.html": page }), "--pipeline-id", 1);
  await stage(cluster, "first");
  await stage(cluster.servers[2], "second");
  for (const flags of [["--dry-run"], []]) {
    const result = await cluster.run("publish", "--pipeline-id", 1, ...flags);
    expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining("different builds") });
  }
  expect(cluster.servers.map((server) => server.live())).toEqual([undefined, undefined, undefined]);
});

test("commands that look take the list, and say when the servers differ", async () => {
  const cluster = await makeCluster();
  const [, , third] = cluster.servers;
  await cluster.publish(1);
  for (const command of ["status", "verify", "doctor", "history"]) {
    const result = await cluster.run(command);
    expect([result.outcome, rowsOf(result)], command).toEqual(["done", ["done", "done", "done"]]);
  }
  expect(await cluster.publish(2, undefined, "--dry-run")).toMatchObject({ changes: { changed: ["index.html"] } });
  const { release } = await third.publish(2);
  const status = await cluster.run("status");
  expect(status).toMatchObject({ outcome: "partial", exitCode: 86, live: release });
  expect(status.servers.map(({ releases }) => releases.length)).toEqual([1, 1, 2]);
  expect(status.message).toContain(`--expect current --to ${release}`);
  const { stdout } = await startPawl(["history"], { env: cluster.env });
  expect(stdout).toMatch(new RegExp(`^${third.name}:\nTIME.*\n.*init.*\n.*publish +1-.*\n.*publish +2-`, "m"));

  // The same root by another port.
  cluster.env.PAWL_TARGET += `\n${third.env.PAWL_TARGET}`;
  for (const result of [await cluster.publish(3), await cluster.rollback(2), await cluster.run("status")]) {
    expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining("the same root") });
  }
  expect(cluster.lives()).toEqual([1, 1, 2]);
});
