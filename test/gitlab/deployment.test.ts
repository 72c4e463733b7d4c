import { expect, test } from "vitest";
import { commitOf, startGitlabApi } from "../rig/gitlab-api.ts";
import { makeSite } from "../rig/pawl.ts";
import { interrupt } from "../rig/trap.ts";
import { serve } from "../rig/web.ts";

const deploymentOf = (pipeline, rest = {}) => ({
  environment: "production",
  sha: commitOf(pipeline),
  ref: "main",
  tag: false,
  status: "success",
  ...rest,
});

/** 101 is live, and the job that runs next belongs to pipeline 102. */
async function setUp(env = {}) {
  const api = await startGitlabApi();
  const site = await makeSite({ env: { ...api.jobEnv(101), ...env } });
  await site.publish(101);
  Object.assign(site.env, api.jobEnv(102), { CI_COMMIT_TAG: "" });
  return { api, site };
}

test("a rollback records the commit that it restored, and a green publish or a refusal records nothing", async () => {
  const { api, site } = await setUp({ CI_COMMIT_TAG: "v1", CI_COMMIT_REF_NAME: "v1" });
  await site.publish(102);
  await site.rollback(103);
  await site.rollback(102, "--dry-run");
  expect(api.answered).toEqual([]);
  await site.rollback(102);
  expect(api.deployments).toEqual([deploymentOf(101, { ref: "v1", tag: true })]);
});

test.for([
  ["finish", 102],
  ["keep", 101],
])("recover --%s records %i", async ([mode, live]) => {
  const { api, site } = await setUp();
  await interrupt(site, 102);
  await site.run("recover", `--${mode}`, "--reason", "test");
  expect(api.deployments).toEqual([deploymentOf(live)]);
});

test.for([
  [102, []],
  [101, ["--rollback-unverified"]],
])("a failed check records %i with the flags %j", async ([live, flags]) => {
  const { api, site } = await setUp();
  const { url } = await serve("return 500;");
  Object.assign(site.env, { PAWL_NO_CHECK: "", PAWL_URL: url, PAWL_CHECK_TIMEOUT: "0" });
  expect((await site.publish(102, undefined, ...flags)).outcome).toBe("unverified");
  expect(api.deployments).toEqual([deploymentOf(live)]);
});

test("a rate limit is waited out, and any other error only warns and is not sent twice", async () => {
  const { api, site } = await setUp();
  await site.publish(102);
  api.failures = [502];
  const { outcome, stderr } = await site.rollback(102);
  expect([outcome, stderr]).toEqual(["rolled-back", expect.stringContaining("environment page does not show")]);
  api.failures = [429];
  await site.rollback(102);
  expect(api.answered).toEqual([502, 429, 201]);
});
