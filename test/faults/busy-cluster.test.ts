import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { expectOutcome } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeCluster } from "../servers/cluster.ts";
import { expectInOrder, expectTrue, succeeded } from "./busy-outcomes.ts";
import { buildOf, faceOf, furnish, layout, lostOf, startSite, watch } from "./busy-server.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const runs = Number(process.env.TEST_CLUSTER_RUNS || (isWide ? 3 : 1));
const firstSeed = Number(process.env.TEST_CLUSTER_SEED || 1);
const seeds = Array.from({ length: runs }, (_, index) => firstSeed + index);
const keep = 2;

const drawnJob = fc.record({
  kind: fc.constantFrom("publish", "publish", "publish", "undo", "return"),
  delay: fc.nat(800),
  rank: fc.nat(1000),
});
/** One server's connections drop at a turn of the talk, counted for each job, and may stay down for the round. */
const drawnCut = fc.record({ server: fc.nat(2), turn: fc.integer({ min: 8, max: 18 }), staysDown: fc.boolean() });
const drawnRound = fc.noBias(
  fc.record({ jobs: fc.array(drawnJob, { minLength: 2, maxLength: 4 }), cut: fc.option(drawnCut, { freq: 3 }) }),
);

test.for(seeds)("busy servers keep each promise through 6 races from seed %i", { timeout: 1_200_000 }, async (seed) => {
  const cluster = await makeCluster({ each: [{}, { delay: 20 }, { delay: 60 }] });
  const { servers } = cluster;
  Object.assign(cluster.env, { PAWL_NO_CHECK: "true", PAWL_URL: "", PAWL_KEEP_RELEASES: `${keep}` });
  await Promise.all(servers.map(furnish));
  const publish = (id) => cluster.publish(id, buildOf(id), ...layout);
  await expectOutcome("accepted", publish(1));
  const stops = servers.map(startSite);
  const watches = servers.map(watch);
  await expectOutcome("accepted", publish(2));

  const story = [];
  try {
    for (const [index, { jobs, cut }] of fc.sample(drawnRound, { seed, numRuns: 6 }).entries()) {
      const firstId = (index + 1) * 10;
      story.push(`Round ${index + 1}, on ${cluster.lives()}, cut: ${JSON.stringify(cut)}`);
      const ended = await race(cluster, aim(cluster, jobs, firstId, publish), cut, story);
      await followAdvice(cluster, ended, story);
      if (new Set(cluster.lives()).size > 1) await expectOutcome("accepted", publish(firstId + 9));
      expectTogether(cluster);
    }
    // The site is still writing while these retire every release that it has written into.
    for (const id of [100, 101]) await expectOutcome("accepted", publish(id));
    const written = await Promise.all(stops.map((stop) => stop()));
    await expectOutcome("accepted", publish(102));
    expectTogether(cluster);
    for (const [index, server] of servers.entries()) {
      await expectTidy(server);
      expect(watches[index].faults, "`current` is always whole").toEqual([]);
      expectInOrder(server.journal(), watches[index].lives);
      expect(written[index].length).toBeGreaterThan(100);
      expect(lostOf(server, written[index]), "synced writes that are lost").toEqual([]);
    }
  } catch (error) {
    throw new Error([`Seed ${seed}`, ...story].join("\n"), { cause: error });
  }
  console.info(`Seed ${seed}: ${[...new Set(story.flatMap((line) => line.match(/(?<=→ )\S+/) ?? []))].join(", ")}`);
});

/** Gives each job its command. The pipelines' numbers are in no order with their starts. */
function aim(cluster, jobs, firstId, publish) {
  const [live] = cluster.lives();
  const before = cluster.servers[0].journal().at(-1).after.past[0];
  const ranked = jobs.toSorted((a, b) => a.rank - b.rank);
  return jobs.map((job) => {
    const id = firstId + ranked.indexOf(job);
    if (job.kind === "publish") return { ...job, id, name: `publish ${id}`, run: () => publish(id) };
    const flags = job.kind === "undo" ? ["--expect", live] : ["--expect", "current", "--to", before];
    const name = `rollback ${flags.join(" ")} (${id})`;
    return { ...job, name, run: () => cluster.run("rollback", ...flags, "--reason", name) };
  });
}

/** Runs the jobs at once, and holds each outcome against the servers. Gives the jobs with their results. */
async function race({ servers }, jobs, cut, story) {
  const starts = servers.map((server) => ({ live: server.live(), records: server.journal().length }));
  const link = servers[cut?.server]?.link;
  if (link) {
    link.turns = 0;
    link.beforeTurn = (count) => {
      if (count !== cut.turn * jobs.length) return false;
      link.isDown = cut.staysDown;
      link.cut();
      return true;
    };
  }
  const ended = await Promise.all(jobs.map(async (job) => ({ ...job, result: await sleep(job.delay).then(job.run) })));
  if (link) Object.assign(link, { isDown: false, beforeTurn: () => false });
  for (const { name, result } of ended) {
    story.push(
      `  ${name} → ${result.outcome} (${result.servers?.map((row) => `${row.outcome} ${row.live}`).join(", ")})`,
    );
  }
  // A locked section ends even if its client has gone.
  await Promise.all(servers.map((server) => server.as.deploy("flock deploy.lock true")));
  const happened = servers.map((server, index) => ({
    liveBefore: starts[index].live,
    records: server.journal().slice(starts[index].records),
    generation: server.journal().at(-1).after.generation,
  }));
  for (const job of ended) expectTrue(job, happened, Boolean(cut));
  return ended;
}

/** servers.md, "When servers differ": the server has been mended, so the same job is retried. */
async function followAdvice(cluster, ended, story) {
  const isSplit = () => new Set(cluster.lives()).size > 1;
  const unfinished = ended.filter(({ result }) => /^(partial|unknown)$/.test(result.outcome));
  if (unfinished.length === 0) expect(isSplit(), "the servers differ, though no job said so").toBe(false);
  for (const job of unfinished) {
    const [{ result }] = await race(cluster, [{ ...job, delay: 0 }], undefined, story);
    if (succeeded(result)) expect(isSplit(), `the servers differ after: ${result.message}`).toBe(false);
  }
  await expectOutcome(isSplit() ? "partial" : "done", cluster.run("status"));
}

function expectTogether({ servers }) {
  const faces = servers.map(faceOf);
  expect(faces[0].markers).toHaveLength(1);
  expect(faces).toEqual(faces.map(() => faces[0]));
}

/** Only the kept releases take space, once the deleting has ended that goes on after a command. */
async function expectTidy(server) {
  const list = (dir) => readdirSync(server.path(dir)).map((name) => name.replace(/-.*/, ""));
  const holdings = () => ["releases", ".pawl/meta", ".pawl/uploads"].map((dir) => list(dir).sort());
  await expect.poll(holdings, { timeout: 60_000 }).toEqual([["101", "102"], ["101", "102"], []]);
}
