import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { workflowRules } from "../../src/base/previews.ts";
import { flags, variable } from "../../src/cli/flags.ts";
import { secretsOf } from "../component/vps.ts";
import { createProject, inCheckout, including } from "../rig/gitlab-ci-local.ts";
import { blocks } from "../rig/manual.ts";
import { makeSite } from "../rig/pawl.ts";
import { makePreviews, servePreviews } from "../rig/previews.ts";
import { installScript } from "../rig/raw-client.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { writeTree } from "../rig/tree.ts";
import { webBlocksOf } from "../rig/web-blocks.ts";

const sshd = await sshdForFile();
const read = (path) => readFileSync(inCheckout(path), "utf8");
const [[{ spec }, body], [publish, publishBody]] = ["preview", "publish"].map((name) =>
  parseAllDocuments(read(`templates/${name}.yml`)).map((document) => document.toJS()),
);
const [common, publishJob, stopJob] = Object.values(body);
const setUp = blocks("docs/previews.md", "Set it up").at(-1);
const buildJob = stringify({ build: parse(including([])).build });

const mergeRequest = (iid, source = 42) => ({
  CI_PIPELINE_SOURCE: "merge_request_event",
  CI_MERGE_REQUEST_IID: iid,
  CI_MERGE_REQUEST_PROJECT_ID: 42,
  CI_MERGE_REQUEST_SOURCE_PROJECT_ID: source,
});

test("merge requests get previews by the manual's pipeline, and a stop holds until a new pipeline", async () => {
  const root = await makeSite({ sshd, init: false });
  sshd.authorize(`restrict,command="${await installScript()} ${root.root}"`);
  await root.run("init", "--previews", "--project", "gitlab.example.com/42");
  const web = await servePreviews(webBlocksOf("docs/previews.md")[0], root.root);
  const ci = setUp.replace(/(?<=target: ).*/, root.env.PAWL_TARGET).replace(/(?<=url: ).*/, () => web.url);
  const variables = { ...secretsOf({ "review/*": { sshd } }), ...web.env };
  const project = await createProject(ci + buildJob, { variables });
  const pipeline = (id, iid) =>
    project.pipeline(id, { ...mergeRequest(iid), CI_SERVER_HOST: "gitlab.example.com", CI_PROJECT_ID: 42 });
  const expectJob = async (running, job, expected) => {
    const { status, log } = await running;
    expect(status[`preview:${job}`], log).toBe(expected);
    return log;
  };
  const pages = async () =>
    (await Promise.all(["mr-1", "mr-2"].map((name) => web.get(name)))).map(({ status, body }) =>
      status === 200 ? body : status,
    );

  await expectJob(pipeline(103, 1).run(), "publish", "PASS");
  await expectJob(pipeline(102, 2).run(), "publish", "PASS");
  await expectJob(pipeline(101, 1).run(), "publish", "WARN");
  expect(await pages()).toEqual(["pipeline 103", "pipeline 102"]);
  await expectJob(pipeline(101, 1).play("preview:stop"), "stop", "PASS");
  expect(await expectJob(pipeline(103, 1).play("preview:publish"), "publish", "WARN")).toContain("run a new pipeline");
  expect(await pages()).toEqual([404, "pipeline 102"]);
  await expectJob(pipeline(104, 1).run(), "publish", "PASS");
  expect(await pages()).toEqual(["pipeline 104", "pipeline 102"]);
});

test("two includes give two previews, and a fork's merge request or a branch gets none", async () => {
  const [two] = blocks("docs/previews.md", "Two sites");
  const project = await createProject(workflowRules + two + buildJob);
  const jobs = await project.pipeline(101, mergeRequest(7)).jobs();
  for (const [prefix, name] of [
    ["preview", "mr"],
    ["docs-preview", "docs-mr"],
  ]) {
    const [start, stop] = [jobs[`${prefix}:publish`], jobs[`${prefix}:stop`]];
    const environment = `review/${name}-$CI_MERGE_REQUEST_IID`;
    expect(start).toMatchObject({
      when: "on_success",
      resource_group: environment,
      allow_failure: { exit_codes: [80] },
    });
    expect(start.environment).toMatchObject({ name: environment, on_stop: `${prefix}:stop`, auto_stop_in: "1 week" });
    expect(stop).toMatchObject({ when: "manual", allow_failure: true, needs: [], resource_group: environment });
    expect([stop.environment, stop.rules]).toEqual([{ name: environment, action: "stop" }, start.rules]);
  }
  for (const variables of [mergeRequest(7, 43), {}]) {
    expect(Object.keys(await project.pipeline(102, variables).jobs())).toEqual(["build"]);
  }
});

test("a missing build is given the manual's workflow rules, and an unverified preview records no deployment", async () => {
  expect(setUp).toContain(workflowRules);
  const root = await makePreviews();
  const preview = root.preview("mr-1");
  expect((await preview.run("publish", root.path("dist"), "--pipeline-id", 1)).message).toContain(workflowRules.trim());

  const { deployments, apiUrl } = await createProject("");
  const job = { CI_API_V4_URL: apiUrl, CI_JOB_TOKEN: "token", CI_PROJECT_ID: "42", CI_ENVIRONMENT_NAME: "review/mr-1" };
  Object.assign(root.env, job, { CI_COMMIT_SHA: "commit", CI_COMMIT_REF_NAME: "topic" });
  writeTree(root.path("hooks"), { "after-switch": { executable: "#!/bin/sh\nexit 1\n" } });
  expect([(await preview.publish(1)).outcome, deployments]).toEqual(["unverified", []]);
});

test("what the two templates share is the same in both", () => {
  const ownWording = ["target", "url", "stage", "rules"];
  for (const [name, input] of Object.entries(spec.inputs)) {
    if (name in publish.spec.inputs && !ownWording.includes(name))
      expect(input, name).toEqual(publish.spec.inputs[name]);
  }
  const [theirs] = Object.values(publishBody);
  for (const key of ["image", "inherit", "interruptible"]) expect(common[key], key).toEqual(theirs[key]);
  const { PAWL_PREVIEW, PAWL_INPUT_KEEP_DAYS, ...variables } = common.variables;
  expect(theirs.variables).toMatchObject(variables);
  expect([PAWL_PREVIEW, PAWL_INPUT_KEEP_DAYS]).toEqual(["$[[ inputs.name ]]", "$[[ inputs.keep_days ]] "]);
  expect(common.artifacts).toEqual(publishBody[".pawl:$[[ inputs.environment ]]:switch"].artifacts);
  for (const { script } of [publishJob, stopJob]) expect(script).toMatch(/^[^[]* \|\| exit \$\?$/);
});

test("every input is used, and is in the manual with its default", () => {
  const known = Object.keys(flags).map((name) => variable(name, "PAWL_INPUT_"));
  expect(Object.keys(common.variables).filter((name) => /INPUT/.test(name) && !known.includes(name))).toEqual([
    "PAWL_INPUT_DIR",
  ]);
  const section = read("docs/previews.md")
    .split(/^## /m)
    .find((part) => part.startsWith("Inputs"));
  const rows = Array.from(section.matchAll(/^\| `(\w+)` \|([^|]*)\|/gm), ([, name, cell]) => [name, cell.trim()]);
  expect(rows.map(([name]) => name)).toEqual(Object.keys(spec.inputs));
  for (const [name, cell] of rows) {
    expect(JSON.stringify(body)).toContain(`$[[ inputs.${name} ]]`);
    if (!["rules", "image"].includes(name))
      expect(cell.replaceAll("`", "")).toBe(String(spec.inputs[name].default ?? ""));
  }
});

test.each([
  ["true", 0],
  ["", 2],
])("with CI_JOB_MANUAL=%s, the stop job's guard exits with %i", async (manual, exitCode) => {
  const env = { GITLAB_CI: "true", CI_JOB_MANUAL: manual };
  expect(await execa("sh", ["-ec", stopJob.before_script[0]], { env, reject: false })).toMatchObject({ exitCode });
});
