import { describe, expect, onTestFinished, test } from "vitest";
import { startFragileLink } from "../rig/fragile-link.ts";
import { makeSite } from "../rig/pawl.ts";
import { ask, runScript } from "../rig/script.ts";
import { startSshd } from "../rig/sshd.ts";
import { holdLock, makeTrap } from "../rig/trap.ts";
import { scenarios, setUp } from "./scenarios.ts";

/** A site with 101 live, behind a link that can be cut: at once, for good, or in place of a coming packet. */
async function makeFragileSite() {
  const trap = makeTrap();
  const sshd = await startSshd({ env: trap.env });
  onTestFinished(sshd.stop);
  const link = await startFragileLink(sshd.port);
  const via = link.port;
  sshd.trustPort(via);
  const site = await makeSite({ sshd: { ...sshd, target: (root) => sshd.target(root, { via }) } });
  await site.publish(101);
  return { site, trap, link };
}

describe("when the reply is lost", () => {
  const commands = [
    ["accepted", 102, (site) => site.publish(102)],
    ["stale-rejected", 101, (site) => site.publish(100)],
    ["rolled-back", 101, (site) => site.rollback(102), (site) => site.publish(102)],
  ];

  test.for(commands)("the client reconnects and reports %s", async ([outcome, id, run, prepare]) => {
    const { site, trap, link } = await makeFragileSite();
    await prepare?.(site);
    const first = await trap.stop("before the reply", () => run(site));
    link.cut();
    const result = await first.result;
    expect(result).toMatchObject({ outcome, live: site.live() });
    expect(result.stderr).toContain("Reconnecting");
    expect(site.page()).toBe(`page ${id}`);
  });

  test("a switch that is under way is waited for", async () => {
    const { site, trap, link } = await makeFragileSite();
    const first = await trap.stop("after the counter", () => site.publish(102));
    const second = await trap.stop("at the lock", async () => link.cut());
    second.resume();
    first.resume();
    expect(await first.result).toMatchObject({ outcome: "accepted", state: "settled", generation: 102 });
  });

  test("a first script that still waits for the lock is never admitted", async () => {
    const { site, trap, link } = await makeFragileSite();
    const free = await holdLock(site);
    const first = await trap.stop("at the lock", () => site.publish(102));
    link.cut();
    await free();
    const result = await first.result;
    expect(result).toMatchObject({ outcome: "failed", cause: "cancelled" });
    expect(result.message).toContain("The site did not change");
    first.resume();
    await first.ended();
    expect(await site.run("status")).toMatchObject({ state: "settled", generation: 101 });
    expect(site.page()).toBe("page 101");
    expect((await site.publish(102)).outcome).toBe("accepted");
  });

  test("it is unknown if reconnecting fails, and a retry tells", async () => {
    const { site, trap, link } = await makeFragileSite();
    const first = await trap.stop("after the counter", () => site.publish(102));
    link.isDown = true;
    link.cut();
    first.resume();
    expect(await first.result).toMatchObject({ outcome: "unknown", exitCode: 85 });
    link.isDown = false;
    expect((await site.publish(102)).outcome).toBe("already-live");
  });

  test("an operator's commands report what the journal holds", async () => {
    const trap = makeTrap();
    const site = await makeSite({ init: false, env: { ...trap.env, PAWL_REASON: "test", PAWL_PROJECT: "test" } });
    const lose = (place, ...args) => trap.kill(place, () => site.run(...args));
    const done = { outcome: "done", state: "settled", stderr: expect.stringContaining("Reconnecting") };
    expect((await lose("after the counter", "init", "--generation", 5)).outcome).toBe("failed");
    expect(await lose("before the reply", "init", "--generation", 5)).toMatchObject({ ...done, generation: 5 });
    const reset = ["reset", "--expect-generation", 5, "--generation", 3];
    expect(await lose("after the counter", ...reset)).toMatchObject({ outcome: "unknown", state: "interrupted" });
    expect(await lose("before the reply", "recover", "--finish")).toMatchObject({ ...done, generation: 3 });
    expect(await lose("before the reply", ...reset)).toMatchObject({ outcome: "refused", cause: "other-generation" });
  });

  test("a freeze whose script dies is not reported as having had no effect", async () => {
    const trap = makeTrap();
    const site = await makeSite({ env: trap.env });
    const result = await trap.kill("before the result", () => site.run("freeze", "--reason", "sale"));
    expect(result).toMatchObject({ outcome: "unknown", state: "settled" });
    expect(result.message).not.toContain("Decide what should be live");
    expect((await site.run("status")).frozen).toBe(true);
    expect(site.journal().at(-1)).toMatchObject({ command: "freeze", reason: "sale" });
  });
});

test("a connection that drops at any turn gives the true outcome", { timeout: 600_000 }, async () => {
  const { site, link } = await makeFragileSite();
  const outcomes = new Set();
  // The login's turns are all alike to pawl, so the walk starts at the end and stops at the first of them.
  link.cutAt(0);
  await site.publish(102);
  for (let turn = link.turns, id = 103; !outcomes.has("retried"); turn--, id++) {
    const before = site.page();
    link.cutAt(turn);
    const { outcome, stderr } = await site.publish(id);
    expect([outcome, site.page()], stderr).toEqual(
      outcome === "failed" ? ["failed", before] : ["accepted", `page ${id}`],
    );
    expect((await ask(site, { command: "verify" }))[0].outcome).toBe("done");
    outcomes.add(stderr.includes("trying again") ? "retried" : outcome);
  }
  expect(outcomes).toContain("failed");
});

test("a request that is cut short anywhere changes nothing", async () => {
  const { site, input, expectRecoverable } = await setUp(scenarios.publish);
  for (let length = input.length - 1; length > 100; length -= 41) {
    const replies = await runScript(input.subarray(0, length));
    expect(replies.map(({ outcome }) => outcome)).not.toContain("accepted");
    expect(site.page()).toBe("page 101");
  }
  expect(await expectRecoverable()).toBe("settled");
});
