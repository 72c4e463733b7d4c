import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { makePreviews, servePreviews } from "../rig/previews.ts";
import { ask, record, runScript } from "../rig/script.ts";
import { makeTrap } from "../rig/trap.ts";
import { webBlocksOf } from "../rig/web-blocks.ts";

/** What one job after another would give, as `[outcome, live, generation]` after each. */
function inTurn(jobs) {
  let [live, generation] = [undefined, 0];
  return jobs.map(({ command, id }) => {
    const isAccepted = command === "publish" && id > generation;
    if (isAccepted || command === "remove") live = isAccepted ? id : undefined;
    generation = Math.max(generation, id);
    return [command === "remove" ? "done" : isAccepted ? "accepted" : "stale-rejected", live, generation];
  });
}

const idOf = (release) => (release ? Number.parseInt(release, 10) : undefined);

test("publishes and removals of one name end as they would in the journal's order", async () => {
  const root = await makePreviews();
  const preview = root.preview("mr-1");
  const forget = () => rmSync(preview.path(), { recursive: true, force: true });
  const jobs = [1, 2, 3, 4, 5].map((id) => ({ id, command: id % 2 ? "publish" : "remove" }));
  for (const job of jobs) {
    const build = job.command === "publish" ? [root.build({ "index.html": `page ${job.id}` })] : [];
    job.input = await record(root, [job.command, ...build, "--preview", "mr-1", "--pipeline-id", job.id]);
    forget();
  }
  for (let round = 0; round < 3; round++) {
    const run = async (job) => {
      // A removal has less to do before the lock, so each round holds it back for longer.
      await sleep(job.command === "remove" ? round * job.id * 80 : 0);
      return (await runScript(job.input)).at(-1);
    };
    const replies = await Promise.all(jobs.map(run));
    const results = preview.journal().filter(({ event }) => event === "result");
    const order = results.map(({ pipeline_id }) => jobs[pipeline_id - 1]);
    const expected = inTurn(order);
    expect(order.map(({ id }) => id).sort()).toEqual([1, 2, 3, 4, 5]);
    expect(results.map(({ outcome, after }) => [outcome, idOf(after.live), after.generation])).toEqual(expected);
    expect(order.map(({ id }) => replies[id - 1].outcome)).toEqual(expected.map(([outcome]) => outcome));
    const [, live] = expected.at(-1);
    expect(preview.page()).toBe(live && `page ${live}`);
    await ask(root, { command: "remove", preview: "mr-1", reason: undefined });
    expect(preview.holdings()).toEqual([]);
    forget();
  }
});

test("first publishes of many names all go live, beside the removal of their base", async () => {
  const root = await makePreviews();
  const shared = randomBytes(20_000).toString("hex");
  await root.preview("base").publish(1, { "index.html": "base", shared });
  const names = ["a", "b", "c", "d"];
  const results = await Promise.all([
    ...names.map((name) => root.preview(name).publish(2, { "index.html": name, shared })),
    sleep(500).then(() => root.preview("base").remove()),
  ]);
  expect(results.map(({ outcome }) => outcome)).toEqual([...names.map(() => "accepted"), "done"]);
  const verified = await ask(root, ...names.map((preview) => ({ command: "verify", preview })));
  expect(verified.map(({ outcome }) => outcome)).toEqual(names.map(() => "done"));
  expect(names.map((name) => root.preview(name).page())).toEqual(names);
});

test("a preview that is removed while another takes files from it goes once that upload has ended", async () => {
  const trap = makeTrap();
  const root = await makePreviews(makeSite, { env: trap.env });
  const [base, taker] = ["base", "taker"].map(root.preview);
  const shared = randomBytes(20_000).toString("hex");
  await base.publish(1, { "index.html": "base", shared });
  const upload = await trap.stop("before the upload", () => taker.publish(2, { "index.html": "taker", shared }));
  expect(await base.remove()).toMatchObject({ outcome: "done" });
  expect([base.page(), base.holdings().length]).toEqual([undefined, 2]);
  upload.resume();
  expect(await upload.result).toMatchObject({ outcome: "accepted", transfer: { files_changed: 1 } });
  expect(readFileSync(taker.path("current/shared"), "utf8")).toBe(shared);
  expect([base.holdings(), existsSync(base.path("lease"))]).toEqual([[], false]);
});

test.for([
  [4, "accepted", "page 5"],
  [5, "stale-rejected", undefined],
])("a removal by pipeline %i between the upload and the switch of 5 makes that %s", async ([id, outcome, page]) => {
  const trap = makeTrap();
  const preview = (await makePreviews(makeSite, { env: trap.env })).preview("mr-1");
  const publish = await trap.stop("before the lock", () => preview.publish(5));
  await preview.remove(id);
  publish.resume();
  expect([(await publish.result).outcome, preview.page()]).toEqual([outcome, page]);
});

test("a job that dies while another is on its way to the lock does not block that one", async () => {
  const trap = makeTrap();
  const preview = (await makePreviews(makeSite, { env: trap.env })).preview("mr-1");
  const publish = await trap.stop("before the lock", () => preview.publish(5));
  expect(await trap.kill("after the counter", () => preview.remove(4))).toMatchObject({ outcome: "unknown" });
  publish.resume();
  expect(await publish.result).toMatchObject({ outcome: "accepted" });
});

test("a publish whose preview is removed before its check is superseded", async () => {
  const trap = makeTrap();
  const root = await makePreviews(makeSite, { env: trap.env });
  const web = await servePreviews(webBlocksOf("docs/previews.md")[0], root.root);
  Object.assign(root.env, web.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url, PAWL_CHECK_TIMEOUT: "30" });
  const preview = root.preview("mr-1");
  const publish = await trap.stop("before the reply", () => preview.publish(5));
  await preview.remove();
  publish.resume();
  expect(await publish.result).toMatchObject({ outcome: "accepted", check: "superseded" });
});
