import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";

async function siteWith(...ids) {
  const site = await makeSite();
  const names = {};
  for (const id of ids) names[id] = (await site.publish(id)).release;
  return { site, names };
}

test("after a rollback no retry changes the site, and a new pipeline may repeat the old content", async () => {
  const { site, names } = await siteWith(101, 102);
  expect(await site.rollback(102)).toMatchObject({ outcome: "rolled-back", live: names[101], generation: 102 });
  expect(await site.publish(102)).toMatchObject({ exitCode: 80, message: expect.stringContaining("was rolled back") });
  expect((await site.publish(101)).outcome).toBe("already-live");
  expect((await site.rollback(102)).outcome).toBe("already-live");
  expect(site.live()).toBe(names[101]);
  expect(await site.publish(103, { "index.html": "page 101" })).toMatchObject({ outcome: "accepted", generation: 103 });
  expect(await site.rollback(102)).toMatchObject({ outcome: "refused", cause: "not-expected" });
});

test("the default target has been live, and was not rolled back since", async () => {
  const { site, names } = await siteWith(100, 101, 102);
  await site.rollback(102);
  await site.run("stage", site.build({ "index.html": "never live" }), "--pipeline-id", 103);
  const { release } = await site.publish(104);
  expect((await site.rollback(release)).live).toBe(names[101]);
  expect((await site.rollback(101)).live).toBe(names[100]);
  expect(await site.rollback(100)).toMatchObject({ outcome: "refused", cause: "no-target" });
  expect((await site.rollback(100, "--to", 102)).live).toBe(names[102]);
  await site.publish(105);
  expect((await site.rollback(105)).live).toBe(names[102]);
});

test("a rollback that names the wrong release is refused, and changes nothing", async () => {
  const { site, names } = await siteWith(100, 101, 102);
  await site.run("stage", site.build({ "index.html": "never live" }), "--pipeline-id", 103);
  rmSync(site.path("releases", names[101]), { recursive: true });
  const refusals = [
    ["not-expected", 101],
    ["not-expected", 103],
    ["never-live", 102, "--to", 103],
    ["never-live", 102, "--to", 10],
    ["target-is-live", 102, "--to", 102],
    ["gone", 102],
  ];
  for (const [cause, ...args] of refusals) {
    expect(await site.rollback(...args)).toMatchObject({ exitCode: 81, cause, live: names[102], generation: 102 });
  }
  expect((await site.rollback(102, "--to", 100)).outcome).toBe("rolled-back");
});

test("the undo job of a pipeline that was never live is refused, and points at the one that would work", async () => {
  const site = await makeSite({ env: { CI_PIPELINE_URL: "https://gitlab.invalid/pipelines/102" } });
  await site.publish(100);
  const { release } = await site.publish(102);
  await site.publish(101);
  Object.assign(site.env, { CI_PIPELINE_ID: "101", CI_JOB_URL: "https://gitlab.invalid/jobs/7" });
  const { outcome, message } = await site.run("rollback");
  expect(outcome).toBe("refused");
  expect(message).toMatch(new RegExp(`^The site did not change and serves ${release}.*pipelines/102$`, "s"));
});

test("a damaged target needs --allow-damaged, which is recorded", async () => {
  const { site, names } = await siteWith(101, 102);
  writeFileSync(site.path("releases", names[101], "index.html"), "edited");
  expect(await site.rollback(102)).toMatchObject({ cause: "damaged", message: expect.stringContaining("index.html") });
  expect(site.page()).toBe("page 102");
  expect((await site.rollback(102, "--allow-damaged")).outcome).toBe("rolled-back");
  expect(site.journal().at(-1).allow_damaged).toBe(true);
  expect(await site.run("verify")).toMatchObject({ exitCode: 84, message: expect.stringContaining("index.html") });
});

test("a decision without a reason is invalid", async () => {
  const site = await makeSite();
  const commands = [
    ["rollback", "--expect", 102],
    ["rollback", "--expect", 102, "--reason", " "],
    ["recover", "--keep"],
    ["reset", "--expect-generation", 0, "--generation", 5],
    ["freeze"],
  ];
  for (const args of commands) {
    expect(await site.run(...args)).toMatchObject({ outcome: "invalid", message: expect.stringContaining("--reason") });
  }
  expect(site.journal().at(-1).command).toBe("init");
});
