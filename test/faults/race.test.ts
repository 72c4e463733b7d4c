import { readlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bundle, makeSite } from "../rig/pawl.ts";
import { bundleWithout, publishWith } from "../rig/script.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { makeTrap } from "../rig/trap.ts";

const sshd = await sshdForFile();
const races = Number(process.env.TEST_RACES || 3);

function expectInOrder(site, highest) {
  const accepted = site.journal().flatMap((entry) => (entry.outcome === "accepted" ? [entry.pipeline_id] : []));
  expect(accepted).toEqual([...new Set(accepted)].sort((a, b) => a - b));
  expect(site.page()).toBe(`page ${highest}`);
}

test(`the highest of 8 publishers is live after each of ${races} races`, { timeout: races * 60_000 }, async () => {
  const site = await makeSite({ sshd });
  const orders = fc.sample(fc.shuffledSubarray([1, 2, 3, 4, 5, 6, 7, 8], { minLength: 8 }), {
    seed: 1,
    numRuns: races,
  });
  const counts = { accepted: 0, "stale-rejected": 0 };
  for (const [race, order] of orders.entries()) {
    const results = await Promise.all(order.map((place) => site.publish(race * 10 + place)));
    for (const { outcome, message } of results) {
      expect(Object.keys(counts), message).toContain(outcome);
      counts[outcome]++;
    }
    expectInOrder(site, race * 10 + 8);
  }
  expect(site.journal().filter((entry) => entry.outcome === "accepted")).toHaveLength(counts.accepted);
  console.info(`${races} races: ${JSON.stringify(counts)}`);
});

// A race hits a missing guard only by chance. These are the two orders that do, made certain.
const unluckyOrders = {
  async comparison(file, site) {
    await publishWith(file, site, 102);
    await publishWith(file, site, 101);
  },
  async lock(file, site) {
    const trap = makeTrap();
    Object.assign(site.env, trap.env);
    const older = await trap.stop("before the intent", () => publishWith(file, site, 101));
    const { outcome } = await publishWith(file, site, 102, "--lock-timeout", 0);
    older.resume();
    await older.result;
    if (outcome === "busy") await publishWith(file, site, 102);
  },
};

test.for(Object.keys(unluckyOrders))("the order holds with the %s, and not without it", async (guard) => {
  const [guarded, unguarded] = [await makeSite(), await makeSite()];
  await unluckyOrders[guard](bundle, guarded);
  expectInOrder(guarded, 102);
  await unluckyOrders[guard](bundleWithout(guard), unguarded);
  expect(() => expectInOrder(unguarded, 102)).toThrow();
  expect(readlinkSync(unguarded.path("current"))).toMatch(/^releases\/101-/);
});

test("of two builds that race under one number, exactly one is accepted", async () => {
  const site = await makeSite({ sshd });
  const pages = ["first", "second"];
  const results = await Promise.all(pages.map((page) => site.publish(5, { "index.html": page })));
  const outcomes = results.map(({ outcome }) => outcome);
  expect(outcomes.toSorted()).toEqual(["accepted", "stale-rejected"]);
  expect(site.page()).toBe(pages[outcomes.indexOf("accepted")]);
});
