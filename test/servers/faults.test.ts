import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { sampleOf } from "../rig/breadth.ts";
import { needRoot } from "../rig/namespace.ts";
import { startPawl } from "../rig/pawl.ts";
import { makeCluster } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const races = Number(process.env.TEST_RACES || 1);
const delayed = { each: [{}, { delay: 30 }, { delay: 80 }] };
const orders = fc.sample(fc.shuffledSubarray([1, 2, 3, 4, 5, 6, 7, 8], { minLength: 8 }), { seed: 1, numRuns: races });
const together = (id) => [id, id, id];

/** A job that says that the site did not change has switched no server. */
function expectTruthful(cluster, { message }, isOwn) {
  const switches = cluster.servers.flatMap((server) =>
    server.journal().filter((entry) => /^(accepted|rolled-back)$/.test(entry.outcome) && isOwn(entry)),
  );
  if (switches.length > 0) expect(message).not.toContain("The site did not change");
}

test(`the highest of 8 pipelines is live on all after each of ${races} races`, {
  timeout: races * 200_000,
}, async () => {
  const cluster = await makeCluster(delayed);
  for (const [race, order] of orders.entries()) {
    const ids = order.map((place) => race * 10 + place);
    const results = await Promise.all(ids.map((id) => cluster.publish(id)));
    for (const [index, result] of results.entries()) {
      expect(result.outcome, result.message).toMatch(/^(accepted|stale-rejected)$/);
      expectTruthful(cluster, result, (entry) => entry.pipeline_id === ids[index]);
    }
    expect(cluster.lives()).toEqual(together(race * 10 + 8));
    const times = await Promise.all(cluster.servers.map(({ as }) => as.deploy("stat -c %Y current/index.html")));
    expect(new Set(times).size).toBe(1);
  }
});

test("with rollbacks in the race, the servers end together or a job is partial", {
  timeout: races * 300_000,
}, async () => {
  const cluster = await makeCluster(delayed);
  Object.assign(cluster.env, { PAWL_NO_CHECK: "true", PAWL_KEEP_RELEASES: "100" });
  for (let id = 10; id <= races * 10; id += 10) {
    for (const step of [1, 2, 3]) await cluster.publish(id + step);
    const back = (reason, ...flags) => cluster.run("rollback", "--reason", reason, ...flags);
    const jobs = {
      [id + 4]: cluster.publish(id + 4),
      [`undo ${id}`]: back(`undo ${id}`, "--expect", id + 3),
      [`return ${id}`]: back(`return ${id}`, "--expect", "current", "--to", id + 1),
      [`early undo ${id}`]: back(`early undo ${id}`, "--expect", id + 4),
    };
    const results = await Promise.all(Object.values(jobs));
    for (const [index, name] of Object.keys(jobs).entries()) {
      expectTruthful(cluster, results[index], (entry) => String(entry.reason ?? entry.pipeline_id) === name);
    }
    if (!results.some(({ outcome }) => outcome === "partial")) expect(new Set(cluster.lives()).size).toBe(1);
  }
});

const strikes = {
  "one connection is cut": (link, turn) => link.cutAt(turn),
  "the client is killed": (link, turn, client) => {
    link.turns = 0;
    link.beforeTurn = (count) => count === turn && client.kill("SIGKILL");
  },
};

/** Each job's arguments, and the pipeline that it makes live in place of the one given. */
const jobs = {
  publish: (cluster, live) => ({
    goal: live + 1,
    args: ["publish", cluster.build({ "index.html": `page ${live + 1}` }), "--pipeline-id", live + 1],
  }),
  rollback: (_, live) => ({
    goal: 3 - live,
    args: ["rollback", "--expect", live, "--to", 3 - live, "--reason", "test"],
  }),
};
const success = /^(accepted|rolled-back|already-live)$/;

function expectTrue({ outcome, message }, before, now, goal) {
  if (success.test(outcome)) expect(now).toEqual(together(goal));
  else if (outcome === "partial") expect(now).toEqual([goal, before, goal]);
  else expect([outcome, now], message).toEqual(["failed", together(before)]);
}

/** Strikes a job at each turn of its talk with one server, until it is over before the strike. Gives the outcomes. */
async function strikeEachTurn(cluster, strike, job, firstTurn) {
  const { link } = cluster.servers[1];
  const outcomes = [];
  let [live] = cluster.lives();
  for (let turn = firstTurn, isStruck = true; isStruck; turn++) {
    const { args, goal } = job(cluster, live);
    const client = startPawl(["--json", ...args], { env: cluster.env });
    strike(link, turn, client);
    const { stdout } = await client;
    isStruck = link.turns >= turn;
    link.cutAt(0);
    const result = stdout ? JSON.parse(stdout) : { outcome: "killed" };
    outcomes.push(result.outcome);
    if (stdout) expectTrue(result, live, cluster.lives(), goal);
    // Where nothing has changed, the next turn's job is the retry.
    if (isStruck && cluster.lives().every((id) => id === live)) continue;
    if (!success.test(result.outcome)) expect((await cluster.run(...args)).outcome).toMatch(success);
    expect(cluster.lives()).toEqual(together(goal));
    live = goal;
  }
  return outcomes;
}

const strikeNames = sampleOf(Object.keys(strikes), /cut/);

test.for(strikeNames.flatMap((strike) => sampleOf(Object.keys(jobs), /publish/).map((job) => [strike, job])))(
  "if %s at any step of a %s, a retry brings all to it",
  { timeout: races * 300_000 },
  async ([strike, job]) => {
    const cluster = await makeCluster();
    const [, { link, target, run }] = cluster.servers;
    cluster.env.PAWL_NO_CHECK = "true";
    for (const id of [1, 2]) await cluster.publish(id);
    link.cutAt(0);
    await run("status", "--target", target);
    const lastOfLogin = link.turns - 4;
    const sought = strike.endsWith("cut") ? "partial" : "killed";
    const outcomes = [];
    // Packets that cross make the count of turns vary, so one round can miss the switch itself.
    for (let round = 0; round < races || (round < 5 && !outcomes.includes(sought)); round++) {
      outcomes.push(...(await strikeEachTurn(cluster, strikes[strike], jobs[job], lastOfLogin)));
    }
    expect(outcomes).toContain(sought);
  },
);
