import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { startPawl } from "../rig/pawl.ts";
import { holdLock, stateOf } from "../rig/trap.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** A site at release 2, whose before-switch waits until the test lets it pass. */
async function makeGatedSite(options) {
  const site = await makeLiveSite(options);
  await site.shipAll(1, 2);
  writeTree(site.tools, { bash: { executable: `#!/bin/sh\necho $$ >>${site.root}/pids\nexec /bin/bash "$@"` } });
  site.hook("before-switch", "touch waiting; for _ in {1..1200}; do [[ -e open ]] && exit; sleep 0.05; done");
  return {
    ...site,
    /** Gives the script's process id. */
    async reachHook() {
      await until(() => existsSync(site.path("waiting")));
      return Number.parseInt(readFileSync(site.path("pids"), "utf8"), 10);
    },
    openGate: () => writeTree(site.root, { open: "" }),
    async expectNoSwitchBy(pid) {
      await until(() => [undefined, "Z"].includes(stateOf(pid)), "the script to end");
      expect(site.page()).toBe("page 2");
      expect(await site.run("status")).toMatchObject({ state: "settled", generation: 2 });
    },
  };
}

const rollback = ["rollback", "--expect", 2, "--reason", "test"];

describe("a client that has gone causes no switch", () => {
  test.for([
    ["publish", "SIGTERM", true],
    ["publish", "SIGKILL", false],
    ["rollback", "SIGKILL", true],
  ])("a %s that gets %s during before-switch (ssh: %s)", async ([command, signal, ssh]) => {
    const site = await makeGatedSite({ ssh });
    const args = command === "publish" ? [command, site.build(app(3)), "--pipeline-id", 3] : rollback;
    const client = startPawl(args, { env: site.env, stdio: "ignore" });
    const pid = await site.reachHook();
    client.kill(signal);
    await client;
    // By the end of another command, the end of the connection has reached the server.
    expect((await site.run("status")).generation).toBe(2);
    site.openGate();
    await site.expectNoSwitchBy(pid);
    await expectOutcome(command === "publish" ? "accepted" : "rolled-back", site.run(...args));
  });

  test("nor one that goes while the script waits for the lock", async () => {
    const site = await makeGatedSite();
    const client = startPawl(rollback, { env: site.env, stdio: "ignore" });
    const pid = await site.reachHook();
    const free = await holdLock(site);
    site.openGate();
    const waiter = new RegExp(`-> FLOCK.*:${statSync(site.path("deploy.lock")).ino} `);
    await until(() => waiter.test(readFileSync("/proc/locks", "utf8")));
    client.kill("SIGKILL");
    await client;
    // The script looks for its client before each try, and a try lasts a tenth of a second.
    await sleep(500);
    await free();
    await site.expectNoSwitchBy(pid);
  });
});

describe("a job whose script is silent", () => {
  const brief = ["--connect-timeout", 2, "--lock-timeout", 1];

  test("says what it waits for and gives up, and the script switches nothing when it wakes", {
    timeout: 60_000,
  }, async () => {
    const site = await makeGatedSite({ ssh: true });
    const running = site.publish(3, app(3), ...brief, "--hook-timeout", 2);
    const pid = await site.reachHook();
    process.kill(pid, "SIGSTOP");
    onTestFinished(() => void (stateOf(pid) === "T" && process.kill(pid, "SIGKILL")));
    site.openGate();
    expect((await expectOutcome("failed", running)).stderr).toContain("before-switch");
    process.kill(pid, "SIGCONT");
    await site.expectNoSwitchBy(pid);
  });

  test("gives up on a tool that hangs, in a command that only reads", { timeout: 60_000 }, async () => {
    const site = await makeLiveSite({ ssh: true });
    const hang = `#!/bin/sh\ncase "$*" in *--version) exit; esac\nwhile [ -e "$0" ]; do sleep 0.2; done`;
    writeTree(site.tools, { flock: { executable: hang } });
    expect((await expectOutcome("failed", site.run("status", ...brief))).stderr).toMatch(/No answer.*waiting for/);
    rmSync(`${site.tools}/flock`);
  });

  test("waits as long as a hook may take", async () => {
    const site = await makeLiveSite();
    site.hook("before-switch", "sleep 6");
    await site.ship(1, {}, ...brief);
  });
});
