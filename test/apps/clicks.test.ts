import { expect, test } from "vitest";
import { stringify } from "yaml";
import { secretsOf } from "../component/vps.ts";
import { commitOf, createProject } from "../rig/gitlab-ci-local.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeNodeSite, nodeExample } from "./node-app.ts";

/** Reads the undo job's dotenv. gitlab-ci-local runs no pipeline in which it would be left waiting. */
const report = {
  stage: ".post",
  needs: ["production:undo-this-release"],
  rules: [{ if: '$GITLAB_USER_LOGIN == "on-call"' }],
  script: ['echo "told: $PAWL_OUTCOME $PAWL_LIVE_RELEASE"'],
};

test("a bad night takes only clicks: undo, further back, forward again, and who did each", async (context) => {
  needRoot(context);
  const { site, serve } = await makeNodeSite({ init: false });
  const web = await serve("nginx");
  const ci = nodeExample.pipeline.replace(/deploy@\S+/, site.env.PAWL_TARGET).replace("https://example.com", web.url);
  const project = await createProject(ci + stringify({ report }), {
    files: nodeExample.files,
    variables: secretsOf({ production: site }),
  });
  const as = (user, id, variables) => project.pipeline(id, { GITLAB_USER_LOGIN: user, ...variables });

  // GitLab itself records a publish job that passes. Every other record is pawl's, through the API.
  const { deployments } = project;
  const expectLive = async (id) => {
    expect(await web.get()).toContain(`build-${id}`);
    expect(deployments.at(-1)).toMatchObject({ environment: "production", sha: commitOf(id), status: "success" });
  };
  const click = async (pipeline, name, expected, ...following) => {
    const { status, log } = await pipeline.play(`--manual=production:${name}`, `production:${name}`, ...following);
    expect(status[`production:${name}`], log).toBe(expected);
    return log;
  };

  await click(as("developer", 101), "init", "PASS");
  for (const id of [101, 102, 103]) {
    const { status, log } = await as("developer", id).run("production:publish");
    expect(status["production:publish"], log).toBe("PASS");
    expect(await web.get()).toContain(`build-${id}`);
  }
  expect(deployments).toEqual([]);

  expect(await click(as("on-call", 103), "undo-this-release", "PASS", "report")).toMatch(/told: rolled-back 102-/);
  await expectLive(102);
  await click(as("backup", 101), "return-to-this-release", "PASS");
  await expectLive(101);
  const stale = /stale-rejected.*To make 102-\w+ live again, run production:return-to-this-release/s;
  expect(await click(as("developer", 102), "publish", "WARN")).toMatch(stale);
  await expectLive(101);
  await click(as("lead", 103), "return-to-this-release", "PASS");
  await expectLive(103);
  expect(await click(as("developer", 102), "publish", "WARN")).toMatch(stale);
  await expectLive(103);
  expect(deployments).toHaveLength(3);

  const status = await click(as("manager", 104, { CI_PIPELINE_SOURCE: "web" }), "status", "PASS");
  const rows = (pattern) => Array.from(status.matchAll(pattern), (match) => match.slice(1).join(" "));
  expect(rows(/ (\d+)-\w+ +(live|previous|rolled-back) .*Z +(\S+)$/gm)).toEqual([
    "103 live lead",
    "102 rolled-back on-call",
    "101 previous backup",
  ]);
  expect(rows(/Z +rollback +(\d+)-\w+ +rolled-back +103 +live +(\S+)/g)).toEqual([
    "102 on-call",
    "101 backup",
    "103 lead",
  ]);
  expect(status).toContain(`/my-group/pawl/-/compare/${commitOf(101)}...${commitOf(103)}`);
});
