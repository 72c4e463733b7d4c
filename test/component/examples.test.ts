import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commitOf, createProject, inCheckout } from "../rig/gitlab-ci-local.ts";
import { secretsOf, startVps } from "./vps.ts";

/** An npm package whose build writes the pipeline's id as its front page. */
const site = (dir) => ({
  [`${dir}package.json`]: JSON.stringify({
    scripts: { build: 'mkdir dist && printf "pipeline $CI_PIPELINE_ID" > dist/index.html' },
  }),
  [`${dir}package-lock.json`]: JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
  [`${dir}.npmrc`]: "offline=true\naudit=false\nupdate-notifier=false\n",
});

/** An example as it is written, but with each environment's target and url, in order, on a loopback server. */
async function fromExample(name, environments, files = site("")) {
  const servers = await Promise.all(environments.map(() => startVps()));
  const next = { target: 0, url: 0 };
  const ci = readFileSync(inCheckout(`examples/${name}.yml`), "utf8").replace(
    /\b(target|url): .*/g,
    (_, input) => `${input}: ${servers[next[input]++].inputs[input]}`,
  );
  expect(ci).not.toContain("example.com");
  const variables = secretsOf(Object.fromEntries(environments.map((name, index) => [name, servers[index]])));
  const project = await createProject(ci, { files, variables });
  return { project, served: () => Promise.all(servers.map((server) => server.get())) };
}

test("staging with production", async () => {
  const { project, served } = await fromExample("staging-and-production", ["staging", "production"]);
  const pipeline = project.pipeline(102);
  await pipeline.play("staging:init", "production:init");
  const { status, log } = await pipeline.run();
  expect(status, log).toEqual({ build: "PASS", "staging:publish": "PASS", "production:stage": "PASS" });
  expect(await served()).toEqual(["pipeline 102", expect.stringContaining("404")]);
  await pipeline.play("production:publish");
  expect(await served()).toEqual(["pipeline 102", "pipeline 102"]);
});

test("tags", async () => {
  const { project, served } = await fromExample("tags", ["production"]);
  const tagged = project.pipeline(102, { CI_COMMIT_TAG: "v1.0.0", CI_COMMIT_BRANCH: "" });
  await tagged.play("production:init");
  await tagged.run();
  expect((await project.pipeline(103).run()).status).toEqual({ build: "PASS" });
  expect(await served()).toEqual(["pipeline 102"]);
});

test("a monorepo with changes", async () => {
  const { project, served } = await fromExample("monorepo", ["docs", "shop"], { ...site("docs/"), ...site("shop/") });
  async function pushOnly(dir, id) {
    await project.git("reset", "--hard");
    project.write(`${dir}/package.json`, `${site("")["package.json"]}\n`);
    await project.pipeline(id).play(`${dir}:init`);
    const { status, log } = await project.pipeline(id).run();
    expect(status, log).toEqual({ [`${dir}:build`]: "PASS", [`${dir}:publish`]: "PASS" });
  }
  await pushOnly("shop", 102);
  await pushOnly("docs", 101);
  expect(await served()).toEqual(["pipeline 101", "pipeline 102"]);
});

test("a nightly rebuild does not bring back a commit that was undone, unless its own pipeline is approved", async () => {
  const { project, served } = await fromExample("nightly", ["production"]);
  const night = (id, commit) =>
    project.pipeline(id, { CI_PIPELINE_SOURCE: "schedule", CI_COMMIT_SHA: commitOf(commit) });
  await night(101, "good").play("production:init");
  await night(101, "good").run();
  await night(102, "bad").run();
  await night(102, "bad").play("production:undo-this-release");
  const next = night(103, "bad");
  const { status, log } = await next.run();
  expect(status["production:publish"], log).toBe("FAIL");
  expect(log).toMatch(/was rolled back.*production:approve, in that pipeline/s);
  expect(await served()).toEqual(["pipeline 101"]);
  await next.play("production:approve");
  await next.play("production:publish");
  expect(await served()).toEqual(["pipeline 103"]);
});
