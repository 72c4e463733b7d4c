import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { commitOf, createProject, including } from "../rig/gitlab-ci-local.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeCluster } from "./cluster.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("a publish, an undo and a return are each one job and one deployment record", async () => {
  const cluster = await makeCluster({ init: false });
  const { PAWL_TARGET, PAWL_URL, PAWL_SSH_KEY, PAWL_KNOWN_HOSTS } = cluster.env;
  const file = (content) => ({ type: "file", values: { production: content } });
  const variables = {
    PAWL_SSH_KEY: file(readFileSync(PAWL_SSH_KEY, "utf8")),
    PAWL_KNOWN_HOSTS: file(PAWL_KNOWN_HOSTS),
  };
  const project = await createProject(including([{ url: PAWL_URL }], { variables: { PAWL_TARGET } }), { variables });
  const click = async (id, name) => {
    const job = `production:${name}`;
    const pipeline = project.pipeline(id);
    const { status, log } = await (name === "publish" ? pipeline.run(job) : pipeline.play(job));
    expect(status[job], log).toBe("PASS");
    return Promise.all(cluster.servers.map(() => cluster.balancer.get()));
  };
  await click(101, "init");
  await click(101, "publish");
  expect(await click(102, "publish")).toEqual(Array(3).fill("pipeline 102"));
  // GitLab itself records a publish job that passes.
  expect(project.deployments).toEqual([]);
  expect(await click(102, "undo-this-release")).toEqual(Array(3).fill("pipeline 101"));
  expect(await click(102, "return-to-this-release")).toEqual(Array(3).fill("pipeline 102"));
  expect(project.deployments.map(({ sha }) => sha)).toEqual([101, 102].map(commitOf));
});
