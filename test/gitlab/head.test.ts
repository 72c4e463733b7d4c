import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { freePort } from "../rig/daemon.ts";
import { commitOf, startGitlabApi } from "../rig/gitlab-api.ts";
import { makeSite } from "../rig/pawl.ts";

const branch = (name, pipeline, isProtected = true) => ({
  name,
  protected: isProtected,
  commit: { id: commitOf(pipeline) },
});

async function setUp() {
  const api = await startGitlabApi();
  api.branches = [branch("main", 101)];
  const site = await makeSite({ env: { ...api.jobEnv(101), PAWL_REQUIRE_HEAD: "true" } });
  return { api, site };
}

test("the head is accepted, and GitLab is asked only once the upload is over", async () => {
  const { api, site } = await setUp();
  const uploaded = [];
  api.onRequest = () => uploaded.push(readdirSync(site.path("releases")));
  const { outcome, release } = await site.publish(101);
  expect([outcome, uploaded]).toEqual(["accepted", [[release], [release]]]);
  api.branches = [branch("main", 102)];
  expect((await site.publish(101)).outcome).toBe("already-live");
});

test("a commit that is not the head of a protected branch is stale, and raises no generation", async () => {
  const { api, site } = await setUp();
  for (const other of [branch("main", 102), branch("main", 101, false), branch("main-2", 101)]) {
    api.branches = [other];
    expect(await site.publish(101)).toMatchObject({ outcome: "stale-rejected", cause: "not-head", generation: 0 });
  }
  expect(site.live()).toBeUndefined();
  expect(site.journal().at(-1).cause).toBe("not-head");
});

test("the branch is found among many, whatever its name holds", async () => {
  const { api, site } = await setUp();
  const name = "release/(1.0)+ä&b#c|{$}]%";
  site.env.CI_COMMIT_BRANCH = name;
  api.branches = [...Array.from({ length: 250 }, (_, index) => branch(`${index}-${name}`, 7)), branch(name, 101)];
  expect((await site.publish(101)).outcome).toBe("accepted");
  expect(api.answered).toEqual([200, 200]);
});

test("an answer that GitLab cached for an earlier job is not believed", async () => {
  const { api, site } = await setUp();
  api.branches = [branch("main", 101, false)];
  expect((await site.publish(101)).outcome).toBe("stale-rejected");
  api.branches = [branch("main", 101)];
  expect((await site.publish(101)).outcome).toBe("accepted");
  api.branches = [branch("main", 103)];
  expect(await site.publish(102)).toMatchObject({ outcome: "stale-rejected", cause: "not-head" });
});

test("a tag with the branch's name does not stand in for it", async () => {
  const { api, site } = await setUp();
  Object.assign(api, { branches: [branch("main", 102)], tags: [branch("main", 101)] });
  expect((await site.publish(101)).outcome).toBe("stale-rejected");
  Object.assign(api, { branches: [branch("main", 101)], tags: [branch("main", 7)] });
  expect((await site.publish(101)).outcome).toBe("accepted");
});

test("a rate limit is waited out, and a passing error is tried again", async () => {
  const { api, site } = await setUp();
  api.failures = [429, 502];
  expect((await site.publish(101)).outcome).toBe("accepted");
  expect(api.answered).toEqual([429, 502, 200, 200]);
});

test("it is failed, not stale, when GitLab cannot say", async () => {
  const { api, site } = await setUp();
  const troubles = [
    ["401", { CI_JOB_TOKEN: "an-expired-token" }],
    ["404", { CI_PROJECT_ID: "43" }],
    ["503", {}, [503, 503, 503, 503]],
    ["302", {}, [302]],
    ["not JSON", {}, [200]],
    ["ECONNREFUSED", { CI_API_V4_URL: `http://127.0.0.1:${await freePort()}/api/v4` }],
  ];
  for (const [cause, env, failures = []] of troubles) {
    Object.assign(site.env, api.jobEnv(101), env);
    api.failures = failures;
    const { outcome, message, stderr } = await site.publish(101);
    expect([outcome, message]).toEqual(["failed", expect.stringContaining(cause)]);
    expect(stderr).not.toContain(site.env.CI_JOB_TOKEN);
  }
  expect(site.live()).toBeUndefined();
});

test("a pipeline without a branch cannot require the head", async () => {
  const { site } = await setUp();
  site.env.CI_COMMIT_BRANCH = "";
  expect(await site.publish(101)).toMatchObject({ outcome: "invalid", message: expect.stringContaining("tags") });
});
