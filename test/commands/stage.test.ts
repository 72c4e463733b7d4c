import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commitOf, startGitlabApi } from "../rig/gitlab-api.ts";
import { makeSite } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";

const sshd = await sshdForFile();
const stage = (site, id, page) => site.run("stage", site.build({ "index.html": page }), "--pipeline-id", id);
const click = (site, id) => site.run("publish", "--pipeline-id", id);

test("the click switches to what the pipeline staged last", async () => {
  const site = await makeSite({ sshd });
  await site.publish(1);
  await stage(site, 2, "first try");
  const staged = await stage(site, 2, "second try");
  expect(staged).toMatchObject({ outcome: "done", generation: 1 });
  expect(site.page()).toBe("page 1");
  expect(await click(site, 2)).toMatchObject({ outcome: "accepted", release: staged.release });
  expect((await click(site, 2)).outcome).toBe("already-live");
  expect(site.page()).toBe("second try");
  expect(site.releases()).toHaveLength(2);
});

test("a staged release that lost is removed, and its click is stale", async () => {
  const site = await makeSite({ sshd });
  await stage(site, 101, "old");
  const later = await stage(site, 103, "later");
  const live = await site.publish(102);
  expect(site.releases()).toEqual([live.release, later.release]);
  expect(await click(site, 101)).toMatchObject({ outcome: "stale-rejected", exitCode: 80 });
  expect((await stage(site, 101, "old")).outcome).toBe("stale-rejected");
  expect(await click(site, 104)).toMatchObject({ outcome: "refused", cause: "not-staged" });
  expect((await click(site, 103)).outcome).toBe("accepted");
});

test("a staged release that was altered is refused until it is staged again", async () => {
  const site = await makeSite();
  const { release } = await stage(site, 1, "good");
  writeFileSync(site.path("releases", release, "index.html"), "evil");
  expect(await click(site, 1)).toMatchObject({ outcome: "refused", message: expect.stringContaining("index.html") });
  await stage(site, 1, "good");
  expect((await click(site, 1)).outcome).toBe("accepted");
  expect(site.page()).toBe("good");
});

test("the same release from several jobs at once is accepted once", async () => {
  const site = await makeSite();
  const results = await Promise.all([1, 2, 3, 4].map(() => site.publish(5)));
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["accepted", ...Array(3).fill("already-live")]);
  expect((await site.run("verify")).outcome).toBe("done");
});

test("after a reset, the click takes the new build of the live pipeline", async () => {
  const site = await makeSite();
  await site.publish(102);
  await site.run("reset", "--expect-generation", 102, "--generation", 100, "--reason", "test");
  await stage(site, 102, "rebuilt");
  expect(await click(site, 102)).toMatchObject({ outcome: "accepted", generation: 102 });
  expect(site.page()).toBe("rebuilt");
});

test("the click on a staged release asks whether its commit is still the head", async () => {
  const api = await startGitlabApi();
  const site = await makeSite({ env: { ...api.jobEnv(101), CI_PIPELINE_ID: "101", PAWL_REQUIRE_HEAD: "true" } });
  const clickWithHeadAt = (pipeline) => {
    api.branches = [{ name: "main", protected: true, commit: { id: commitOf(pipeline) } }];
    return site.run("publish");
  };
  const { release } = await site.run("stage", site.build({ "index.html": "staged" }));
  expect(await clickWithHeadAt(102)).toMatchObject({ outcome: "stale-rejected", cause: "not-head" });
  expect(await clickWithHeadAt(101)).toMatchObject({ outcome: "accepted", live: release });
});
