import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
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

/** Strikes a job at each turn of its talk with one server, from the last to the login. `run` gives its arguments. */
async function strikeEachTurn(cluster, strike, prepare, inspect) {
  const { link } = cluster.servers[1];
  const count = async (args) => {
    link.cutAt(0);
    await cluster.run(...args);
    return link.turns;
  };
  const login = (await count(["status"])) - 4;
  for (let turn = await count(await prepare()); turn > login; turn--) {
    const args = await prepare();
    const before = cluster.lives();
    const client = startPawl(["--json", ...args], { env: cluster.env });
    strikes[strike](link, turn, client);
    const { stdout } = await client;
    link.cutAt(0);
    await inspect(stdout && JSON.parse(stdout), before, args);
  }
}

function expectTrue(result, before, now, goal) {
  if (/^(accepted|rolled-back)$/.test(result.outcome)) expect(now).toEqual(together(goal));
  else if (result.outcome === "partial") expect(now.toSorted()).toEqual([before[0], goal, goal].sort());
  else expect([result.outcome, now]).toEqual(["failed", before]);
}

test.for(Object.keys(strikes))(
  "if %s at any step of a publish, a retry brings all to it",
  { timeout: 600_000 },
  async (strike) => {
    const cluster = await makeCluster();
    cluster.env.PAWL_NO_CHECK = "true";
    const outcomes = new Set();
    let id = 10;
    await cluster.publish(id);
    const prepare = () => ["publish", cluster.build({ "index.html": `page ${++id}` }), "--pipeline-id", id];
    await strikeEachTurn(cluster, strike, prepare, async (result, before, args) => {
      outcomes.add(result.outcome);
      if (result) expectTrue(result, before, cluster.lives(), id);
      if (result.outcome !== "accepted")
        expect((await cluster.run(...args)).outcome).toMatch(/^(accepted|already-live)$/);
      expect(cluster.lives()).toEqual(together(id));
    });
    expect([...outcomes]).toEqual(
      expect.arrayContaining(strike.endsWith("cut") ? ["accepted", "partial", "failed"] : [undefined]),
    );
  },
);

test.for(Object.keys(strikes))(
  "if %s at any step of a rollback, a retry brings all to it",
  { timeout: 600_000 },
  async (strike) => {
    const cluster = await makeCluster();
    cluster.env.PAWL_NO_CHECK = "true";
    for (const id of [1, 2]) await cluster.publish(id);
    let goal = 2;
    const prepare = () => {
      goal = 3 - goal;
      return ["rollback", "--expect", 3 - goal, "--to", goal, "--reason", "test"];
    };
    await strikeEachTurn(cluster, strike, prepare, async (result, before, args) => {
      if (result) expectTrue(result, before, cluster.lives(), goal);
      if (result.outcome !== "rolled-back")
        expect((await cluster.run(...args)).outcome).toMatch(/^(rolled-back|already-live)$/);
      expect(cluster.lives()).toEqual(together(goal));
    });
  },
);
