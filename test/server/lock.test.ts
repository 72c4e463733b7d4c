import { readFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { makeSite, startPawl } from "../rig/pawl.ts";
import { startSshd } from "../rig/sshd.ts";
import { holdLock, makeTrap } from "../rig/trap.ts";
import { writeTree } from "../rig/tree.ts";

async function makeTrappedSite({ remote = false } = {}) {
  const trap = makeTrap();
  const sshd = remote ? await startSshd({ env: trap.env }) : undefined;
  onTestFinished(() => sshd?.stop());
  const site = await makeSite({ sshd, env: remote ? {} : trap.env });
  await site.publish(101);
  return { site, trap };
}

test("a holder that is killed frees the lock", async () => {
  const { site, trap } = await makeTrappedSite();
  expect(await trap.kill("before the intent", () => site.publish(102))).toMatchObject({ outcome: "failed" });
  expect((await site.publish(103, undefined, "--lock-timeout", 0)).outcome).toBe("accepted");
});

test("a holder that is stopped gives busy, and is named", async () => {
  const { site, trap } = await makeTrappedSite();
  site.env.GITLAB_USER_LOGIN = "dana";
  const holder = await trap.stop("before the intent", () => site.publish(102));
  const result = await site.publish(103, undefined, "--lock-timeout", 1);
  expect(result).toMatchObject({ outcome: "busy", exitCode: 83 });
  expect(result.message).toContain(`"publish 102" of "dana", process ${holder.pid}`);
  holder.resume();
  expect((await holder.result).outcome).toBe("accepted");
  expect(site.journal().map((entry) => entry.pipeline_id)).not.toContain(103);
});

test("every command that decides waits for another program's flock", async () => {
  const site = await makeSite({ env: { PAWL_LOCK_TIMEOUT: "0", PAWL_REASON: "test" } });
  await holdLock(site);
  const results = await Promise.all([
    site.publish(1),
    site.rollback(1),
    site.run("recover", "--keep"),
    site.run("reset", "--expect-generation", 0, "--generation", 5),
    site.run("freeze"),
    site.run("status"),
  ]);
  for (const result of results)
    expect(result).toMatchObject({ outcome: "busy", message: expect.stringContaining("not known") });
  expect(site.journal().at(-1).command).toBe("init");
});

test("a daemon that a hook leaves behind does not hold the lock", async () => {
  const site = await makeSite();
  const hook = { executable: '#!/bin/sh\nsleep 300 &\necho $! >>"$PAWL_ROOT/daemons"\n' };
  writeTree(site.path("hooks"), { "before-switch": hook, "after-switch": hook });
  expect((await site.publish(101)).outcome).toBe("accepted");
  const daemons = readFileSync(site.path("daemons"), "utf8").trim().split("\n");
  onTestFinished(() => {
    for (const pid of daemons) process.kill(Number(pid));
  });
  const { stdout } = await execa("ls", ["-l", ...daemons.map((pid) => `/proc/${pid}/fd`)]);
  expect(stdout).not.toContain("deploy.lock");
  expect((await site.run("status", "--lock-timeout", 0)).outcome).toBe("done");
});

describe("a publisher that was queued", () => {
  const changes = [
    ["refused", "a freeze", (site) => site.run("freeze", "--reason", "sale")],
    ["stale-rejected", "a newer pipeline", (site) => site.publish(103)],
  ];

  test.for(changes)("is %s after %s", async ([outcome, , change]) => {
    const { site, trap } = await makeTrappedSite();
    const queued = await trap.stop("before the lock", () => site.publish(102));
    await change(site);
    queued.resume();
    expect((await queued.result).outcome).toBe(outcome);
    expect(site.page()).not.toBe("page 102");
  });
});

describe("SIGTERM", () => {
  test("does not stop the script in the locked section", async () => {
    const { site, trap } = await makeTrappedSite();
    const script = await trap.stop("after the counter", () => site.publish(102));
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.kill(script.pid, signal);
    script.resume();
    expect(await script.result).toMatchObject({ outcome: "accepted", state: "settled" });
  });

  test.for([false, true])("to the client gives unknown, and the switch ends (over SSH: %s)", async (remote) => {
    const { site, trap } = await makeTrappedSite({ remote });
    const args = ["--json", "publish", site.build({ "index.html": "page 102" }), "--pipeline-id", 102];
    let client: ReturnType<typeof startPawl>;
    const script = await trap.stop("after the counter", () => {
      client = startPawl(args, { env: site.env });
    });
    client.kill("SIGTERM");
    const { stdout, exitCode } = await client;
    expect([JSON.parse(stdout).outcome, exitCode]).toEqual(["unknown", 85]);
    script.resume();
    await script.ended();
    expect(await site.run("status")).toMatchObject({ state: "settled", generation: 102 });
    expect(site.page()).toBe("page 102");
  });
});
