// What brings servers together once they are apart.
import { mkdirSync, readdirSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commitOf, startGitlabApi } from "../rig/gitlab-api.ts";
import { makeLocalCluster, rowsOf } from "./cluster.ts";

function addHook(server, name, body) {
  mkdirSync(server.path("hooks"), { recursive: true });
  writeFileSync(server.path("hooks", name), `#!/bin/bash\n${body}\n`, { mode: 0o755 });
}

test("a reset that reached one server is finished by its retry, but not for another project", async () => {
  const cluster = await makeLocalCluster();
  const reset = (site, ...flags) =>
    site.run("reset", "--expect-generation", 0, "--generation", 7, "--reason", "test", ...flags);
  await reset(cluster.servers[0]);
  const retry = await reset(cluster);
  expect([retry.outcome, retry.servers.map(({ generation }) => generation)]).toEqual(["done", [7, 7, 7]]);

  await cluster.servers[0].run("reset", "--expect-generation", 7, "--generation", 0, "--reason", "test");
  expect(rowsOf(await reset(cluster, "--project", "moved"))).toEqual(["done", "refused", "refused"]);
});

test("a publish that reached one server is approved, staged with its marker, and finished off the head", async () => {
  const cluster = await makeLocalCluster();
  const api = await startGitlabApi();
  api.branches = [{ name: "main", protected: true, commit: { id: commitOf(102) } }];
  for (const site of [cluster, cluster.servers[0]])
    Object.assign(site.env, api.jobEnv(101), { PAWL_PIPELINE_ID: "101" });
  const stage = () => cluster.run("stage", cluster.build({ "index.html": "page 101" }));
  await stage();
  expect(await cluster.run("publish", "--require-head")).toMatchObject({ cause: "not-head" });

  await cluster.servers[0].run("publish");
  expect((await cluster.run("approve", 101)).outcome).toBe("done");
  await stage();
  expect(rowsOf(await cluster.run("publish", "--require-head"))).toEqual(["already-live", "accepted", "accepted"]);
  const markers = cluster.servers.map((server) =>
    readdirSync(server.path("current")).find((name) => /^pawl-/.test(name)),
  );
  expect(markers).toEqual(Array(3).fill(markers[0].toString()));
});

test("a recovery is partial while the servers differ, and records the latest decision's commit", async () => {
  const cluster = await makeLocalCluster();
  const api = await startGitlabApi();
  for (const id of [101, 102]) {
    Object.assign(cluster.env, api.jobEnv(id));
    await cluster.publish(id);
  }
  unlinkSync(cluster.servers[2].path("current"));
  expect(rowsOf(await cluster.rollback(102))).toEqual(["rolled-back", "rolled-back", "blocked"]);
  const recover = () => cluster.run("recover", "--restore", "--reason", "test");
  expect([(await recover()).outcome, (await recover()).outcome]).toEqual(["partial", "partial"]);
  expect(api.deployments.map(({ sha }) => sha)).toEqual([101, 101].map(commitOf));
  expect((await cluster.rollback(102)).outcome).toBe("rolled-back");
  expect(cluster.lives()).toEqual([101, 101, 101]);
});

test("an automatic rollback that one server vetoes names the command that finishes it", async () => {
  const cluster = await makeLocalCluster();
  const [first, second] = cluster.servers;
  await cluster.publish(1);
  addHook(first, "after-switch", "[[ $PAWL_SWITCH != publish ]]");
  addHook(second, "before-switch", "[[ $PAWL_SWITCH == publish ]]");
  const { outcome, message, release } = await cluster.publish(2, undefined, "--rollback-unverified");
  expect([outcome, cluster.lives()]).toEqual(["partial", [1, 2, 1]]);
  expect(message).toContain(`Mend that and run pawl rollback --expect ${release} `);
  rmSync(second.path("hooks"), { recursive: true });
  expect([(await cluster.rollback(release)).outcome, cluster.lives()]).toEqual(["rolled-back", [1, 1, 1]]);
});

test("an undo that only servers without the release followed is finished by its retry", async () => {
  const cluster = await makeLocalCluster();
  const [first] = cluster.servers;
  await cluster.publish(1);
  const { release } = await first.publish(2);
  addHook(first, "before-switch", "false");
  expect(rowsOf(await cluster.rollback(2))).toEqual(["refused", "already-live", "already-live"]);
  rmSync(first.path("hooks"), { recursive: true });
  expect([(await cluster.rollback(2)).outcome, cluster.lives()]).toEqual(["rolled-back", [1, 1, 1]]);
  expect(first.journal().at(-1).after.undone).toEqual([release]);
});

test("another project's root is refused, and is never what the others are told to follow", async () => {
  const cluster = await makeLocalCluster();
  const [, , other] = cluster.servers;
  await cluster.publish(1);
  await other.run("reset", "--expect-generation", 1, "--generation", 1, "--project", "other", "--reason", "test");
  await other.publish(900);
  const result = await cluster.rollback(1, "--project", "test");
  expect(result.servers.map(({ cause }) => cause)).toEqual(["no-target", undefined, "binding"]);
  expect(result.message).not.toContain("--to 900");
});
