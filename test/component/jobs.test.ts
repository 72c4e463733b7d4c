import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { commitOf, createProject, including } from "../rig/gitlab-ci-local.ts";
import { secretsOf, startVps } from "./vps.ts";

const WEB = { CI_PIPELINE_SOURCE: "web" };

/** A project that publishes to a new server, which pipeline 101's job has initialised. */
async function setUp(inputs = {}, { rest, files } = {}) {
  const vps = await startVps();
  const ci = including([{ ...vps.inputs, ...inputs }], rest);
  const project = await createProject(ci, { files, variables: secretsOf({ production: vps }) });
  await click(project.pipeline(101), "init");
  return { vps, project };
}

/** Runs one of production's jobs, after the build if it publishes, and expects it to end so. Gives its log. */
async function click(pipeline, name, expected = "PASS") {
  const job = `production:${name}`;
  const { status, log } = await (name === "publish" ? pipeline.run(job) : pipeline.play(job));
  expect(status[job], log).toBe(expected);
  return log;
}

/** Until it is undone, the server's script dies as it is about to replace `current`. */
function killAtTheSwitch({ bin }) {
  mkdirSync(bin, { recursive: true });
  const script = 'case "$*" in *[/\\ ]current) kill -KILL $PPID; exit 1 ;; esac\nexec /bin/mv "$@"';
  writeFileSync(join(bin, "mv"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return () => rmSync(join(bin, "mv"));
}

test("an operator goes from init through publish, rollback, an interrupted switch and recovery by jobs", async () => {
  const vps = await startVps();
  const project = await createProject(including([vps.inputs]), { variables: secretsOf({ production: vps }) });
  const [first, second, third] = [101, 102, 103].map((id) => project.pipeline(id));
  const operator = project.pipeline(104, WEB);

  expect(await click(first, "publish", "FAIL")).toContain("production:init");
  await click(first, "init");
  await click(first, "publish");
  await click(second, "publish");
  expect(await click(first, "undo-this-release", "WARN")).toContain("refused");
  expect(await vps.get()).toBe("pipeline 102");

  await click(second, "undo-this-release");
  expect(await vps.get()).toBe("pipeline 101");
  expect(project.deployments).toMatchObject([{ environment: "production", sha: commitOf(101), status: "success" }]);
  await click(second, "publish", "WARN");

  const undo = killAtTheSwitch(vps);
  await click(third, "publish", "FAIL");
  undo();
  expect(await vps.get()).toBe("pipeline 101");
  expect(await click(operator, "status", "WARN")).toMatch(/interrupted[\s\S]*production:finish/);
  await click(operator, "finish");
  expect(await vps.get()).toBe("pipeline 103");
  expect(project.deployments.at(-1)).toMatchObject({ sha: commitOf(103) });
  await click(operator, "status");
  await click(operator, "doctor");
});

test.runIf(isWide)(
  "keep settles an interrupted switch, and restore takes back a link that was moved by hand",
  async () => {
    const { vps, project } = await setUp();
    const operator = project.pipeline(104, WEB);
    await click(project.pipeline(101), "publish");
    const undo = killAtTheSwitch(vps);
    await click(project.pipeline(102), "publish", "FAIL");
    undo();
    await click(operator, "keep");
    expect(await vps.get()).toBe("pipeline 101");

    rmSync(join(vps.root, "current"));
    symlinkSync("nowhere", join(vps.root, "current"));
    await click(operator, "restore");
    expect(await vps.get()).toBe("pipeline 101");
  },
);

test("a frozen site takes only the pipeline whose approve job was clicked", async () => {
  const { vps, project } = await setUp({ operations: "always" });
  const pipeline = project.pipeline(102);
  await click(pipeline, "freeze");
  expect(await click(pipeline, "publish", "FAIL")).toContain("FAIL 81");
  await click(pipeline, "approve");
  await click(pipeline, "publish");
  await click(pipeline, "unfreeze");
  await click(project.pipeline(103), "publish");
  expect(await vps.get()).toBe("pipeline 103");
});

test("with prestage, the upload comes ahead and the click needs no artifact", async () => {
  const { vps, project } = await setUp({ prestage: true });
  const pipeline = project.pipeline(102);
  expect((await pipeline.run()).status).toEqual({ build: "PASS", "production:stage": "PASS" });
  expect(existsSync(join(vps.root, "current"))).toBe(false);
  const { dependencies, needs } = (await pipeline.jobs())["production:publish"];
  expect([dependencies, needs]).toMatchObject([undefined, [{ job: "production:stage", artifacts: false }]]);

  pipeline.dropArtifacts();
  expect((await pipeline.play("production:publish")).status).toEqual({ "production:publish": "PASS" });
  const late = await project.pipeline(101).run("production:publish");
  expect(late.status, late.log).toMatchObject({ "production:stage": "WARN", "production:publish": "WARN" });
  expect(await vps.get()).toBe("pipeline 102");
});

test("a later job learns the outcome, after a stale publish too", async () => {
  const notify = { stage: ".post", script: ['echo "told: $PAWL_OUTCOME $PAWL_LIVE_RELEASE"'] };
  const { project } = await setUp({}, { rest: { notify } });
  expect(await click(project.pipeline(102), "publish")).toMatch(/told: accepted 102-[0-9a-f]{8}/);
  expect(await click(project.pipeline(101), "publish", "WARN")).toMatch(/told: stale-rejected 102-[0-9a-f]{8}/);
});

test("the publish job keeps exit code 80 under the wrapper of runners before 19.1", async () => {
  const { vps, project } = await setUp();
  await click(project.pipeline(102), "publish");
  const [script] = (await project.pipeline(101).jobs())["production:publish"].script;
  project.write("dist/index.html", "late");
  const env = {
    ...project.env,
    SCRIPT: script,
    PAWL_INPUT_DIR: "dist",
    PAWL_PIPELINE_ID: "101",
    PAWL_TARGET: vps.root,
    PAWL_URL: vps.inputs.url,
  };
  const wrapped = 'set -o pipefail; set -o errexit\n: | eval "$SCRIPT"\nexit 0\n';
  const runner = (overrides) =>
    execa("bash", { input: wrapped, cwd: project.dir, env: { ...env, ...overrides }, extendEnv: false, reject: false });
  const { exitCode, stderr } = await runner({});
  expect(exitCode, stderr).toBe(80);
  expect((await runner({ SCRIPT: script.replace(" || exit $?", "") })).exitCode).toBe(1);
});

test("shell and YAML syntax in inputs, a branch's name and a reason stays text", async () => {
  const vps = await startVps();
  const canary = join(vps.root, "../canary");
  const hostile = `'"; touch ${canary}; \`touch ${canary}\` $(touch ${canary}) #: {&a}`;
  const dir = `--${hostile}`;
  const build = { stage: "build", script: ["true"] };
  // Only in a JSON list is a # part of a name.
  const globs = JSON.stringify([hostile]);
  const ci = including([{ ...vps.inputs, dir, exclude: globs, allow: globs }], { build });
  const project = await createProject(ci, { variables: secretsOf({ production: vps }) });
  await click(project.pipeline(101), "init");
  for (const id of [101, 102]) {
    project.write(`${dir}/index.html`, `pipeline ${id}`);
    await click(project.pipeline(id, { CI_COMMIT_REF_NAME: hostile }), "publish");
  }
  await click(project.pipeline(102, { PAWL_REASON: hostile }), "undo-this-release");
  expect(await vps.get()).toBe("pipeline 101");
  expect(vps.journal()).toContain(JSON.stringify(hostile));
  expect(existsSync(canary)).toBe(false);
});

test("target and url come from PAWL_ variables, and variables in inputs expand", async () => {
  const vps = await startVps();
  const variables = { PAWL_TARGET: vps.inputs.target, PAWL_URL: vps.inputs.url, OUTPUT: "dist" };
  const ci = including([{ dir: "./$OUTPUT" }], { variables });
  const pipeline = (await createProject(ci, { variables: secretsOf({ production: vps }) })).pipeline(102);
  await click(pipeline, "init");
  await click(pipeline, "publish");
  expect(await vps.get()).toBe("pipeline 102");
});

test("list, number and boolean inputs take effect", async () => {
  const files = { "dist/app.js.map": "", "dist/notes.md": "", "dist/.env.example": "" };
  const build = { stage: "build", script: ["echo $CI_PIPELINE_ID > dist/index.html"], artifacts: { paths: ["dist"] } };
  // gitlab-ci-local refuses a YAML list for a string input, so `allow` is the text that GitLab makes of one.
  const inputs = { exclude: "*.map\n*.md\n", allow: '[".env.example"]', keep_releases: 2, url: "", no_check: true };
  const { vps, project } = await setUp(inputs, { files, rest: { build } });
  for (const id of [101, 102, 103]) await click(project.pipeline(id), "publish");
  // A retired release has a hidden name, and may still be there.
  const { stdout } = await execa("sh", ["-c", "find releases/* -type f ! -name 'pawl-*'"], { cwd: vps.root });
  expect(
    stdout
      .replace(/releases\/|-[0-9a-f]{8}/g, "")
      .split("\n")
      .sort(),
  ).toEqual(["102/.env.example", "102/index.html", "103/.env.example", "103/index.html"]);
});

test("every input that is passed on is one of pawl's flags", async () => {
  const project = await createProject(including([{}]));
  const { variables } = (await project.pipeline(102).jobs())["production:publish"];
  const helps = ["publish", "init"].map((command) => execa("pawl", [command, "--help"], { env: project.env }));
  const flags = (await Promise.all(helps)).flatMap(({ stdout }) => stdout.match(/(?<=--)[a-z-]+/g));
  const passed = Object.keys(variables).flatMap((name) => /(?<=^PAWL_INPUT_).*/.exec(name) ?? []);
  const unknown = passed.filter((name) => !flags.includes(name.toLowerCase().replaceAll("_", "-")));
  expect(unknown).toEqual(["DIR"]);
});

test("a dry run changes nothing, with prestage too, and tells later jobs of no release", async () => {
  const notify = { stage: ".post", script: ['echo "told: $PAWL_OUTCOME [$PAWL_LIVE_RELEASE]"'] };
  const { vps, project } = await setUp({ dry_run: true, prestage: true }, { rest: { notify } });
  const before = vps.journal();
  expect(await click(project.pipeline(102), "publish")).toMatch(/added +index\.html.*told: done \[\]/s);
  expect([vps.journal(), readdirSync(join(vps.root, "releases"))]).toEqual([before, []]);
});

test("a `when` in the user's rules cannot run an operator's job without a click", async () => {
  const { vps, project } = await setUp({ operations: "always", rules: [{ when: "on_success" }] });
  const before = vps.journal();
  expect(await click(project.pipeline(102, { GITLAB_CI: true }), "freeze", "WARN")).toContain("only by a click");
  expect(vps.journal()).toBe(before);
  await click(project.pipeline(102, { GITLAB_CI: true, CI_JOB_MANUAL: true }), "freeze");
  expect(vps.journal()).not.toBe(before);
});

test("nor can `when: delayed`, which GitLab reports as a click", async () => {
  const vps = await startVps();
  const rules = [{ if: '$CI_COMMIT_BRANCH == "main"', when: "delayed", start_in: "1 second" }];
  const project = await createProject(including([{ ...vps.inputs, rules }]), {
    variables: secretsOf({ production: vps }),
  });
  const pipeline = project.pipeline(102, { GITLAB_CI: true, CI_JOB_MANUAL: true });
  expect(await click(pipeline, "init", "WARN")).toContain("only by a click");
  expect(existsSync(join(vps.root, "journal.jsonl"))).toBe(false);
});
