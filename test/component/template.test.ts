import { readFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { TEMPLATE } from "../../scripts/image-path.ts";
import { createProject, inCheckout, including } from "../rig/gitlab-ci-local.ts";
import { blocks } from "../rig/manual.ts";

const source = readFileSync(inCheckout(TEMPLATE), "utf8");
const [{ spec }, body] = parseAllDocuments(source).map((document) => document.toJS());
const OPERATIONS = ["status", "doctor", "finish", "keep", "restore", "freeze", "unfreeze"];
const ALWAYS = ["publish", "undo-this-release", "return-to-this-release", "init"];
const EVERYDAY = [...ALWAYS, "approve"];
const WEB = { CI_PIPELINE_SOURCE: "web" };

/** The component's jobs for these inputs, without the environment in their names. */
async function jobsFor(inputs, variables, rest) {
  const jobs = await (await createProject(including([inputs], rest))).pipeline(102, variables).jobs();
  const ours = Object.entries(jobs).filter(([name]) => name.startsWith("production:"));
  return Object.fromEntries(ours.map(([name, job]) => [name.slice("production:".length), job]));
}

describe("inputs", () => {
  test.each(Object.entries(spec.inputs))("%s has a description, a type and a use", (name, input) => {
    expect(input.description).toMatch(/\S.*\.$/s);
    expect(Array.isArray(input.default) ? "array" : typeof input.default).toBe(input.type);
    expect(source).toContain(`$[[ inputs.${name} ]]`);
  });

  test("the manual lists every input with its default", () => {
    const manual = readFileSync(inCheckout("docs/component.md"), "utf8");
    const section = manual.split(/^## /m).find((part) => part.startsWith("Inputs"));
    const rows = [...section.matchAll(/^\| `([a-z_]+)` \|([^|]*)\|/gm)];
    expect(rows.map(([, name]) => name)).toEqual(Object.keys(spec.inputs));
    for (const [, name, cell] of rows.filter(([, name]) => !["rules", "image"].includes(name))) {
      expect(cell.trim().replaceAll("`", ""), name).toBe(String(spec.inputs[name].default));
    }
  });

  test("none is pasted into a script", () => {
    const scripts = Object.values(body).flatMap((job) => [job.before_script, job.script, job.after_script]);
    expect(scripts.join()).toContain("pawl publish");
    expect(scripts.join()).not.toContain("$[[");
  });

  test("each reaches pawl as a string, under its own name", async () => {
    const { variables } = (await jobsFor({})).publish;
    const raw = Object.values(body)[0].variables;
    for (const name of Object.keys(variables).filter((name) => name.startsWith("PAWL_INPUT_"))) {
      const input = name.slice("PAWL_INPUT_".length).toLowerCase();
      expect(raw[name]).toBe(`$[[ inputs.${input} ]]${spec.inputs[input].type === "string" ? "" : " "}`);
    }
  });

  test("an environment's name that would hide the jobs or lose the resource group is rejected", async () => {
    await expect(jobsFor({ environment: ".production" })).rejects.toThrow(/does not match required regex/);
    await expect(jobsFor({ environment: "eu:production" })).rejects.toThrow(/does not match required regex/);
  });
});

describe("jobs", () => {
  test("every name carries the environment, so two includes share nothing", () => {
    expect(Object.keys(body).filter((name) => !name.includes("$[[ inputs.environment ]]"))).toEqual([]);
  });

  test.each([
    ["a push", {}, {}, EVERYDAY],
    ["a pipeline started from GitLab's page", {}, WEB, [...EVERYDAY, ...OPERATIONS]],
    ["operations: always", { operations: "always" }, {}, [...EVERYDAY, ...OPERATIONS]],
    ["operations: never", { operations: "never" }, WEB, ALWAYS],
    ["prestage", { prestage: true }, {}, [...EVERYDAY, "stage"]],
    ["another branch", { prestage: true, operations: "always" }, { ...WEB, CI_COMMIT_BRANCH: "topic" }, []],
  ])("which appear for %s", async (_, inputs, variables, names) => {
    expect(Object.keys(await jobsFor(inputs, variables)).sort()).toEqual([...names].sort());
  });

  test("only publish is a deployment, and whatever can switch shares the resource group and exports the dotenv", async () => {
    const jobs = await jobsFor({ prestage: true }, WEB);
    const where = (holds) => Object.keys(jobs).filter((name) => holds(jobs[name]));
    expect(where((job) => job.environment.name !== "production")).toEqual([]);
    expect(where((job) => job.environment.action !== "access")).toEqual(["publish", "stage", "status"]);
    expect(["publish", "stage", "status"].map((name) => jobs[name].environment.action)).toEqual([
      "start",
      "prepare",
      "verify",
    ]);
    const switching = [...ALWAYS, "finish", "keep", "restore"];
    expect(where((job) => job.resource_group === "production")).toEqual(switching);
    expect(where((job) => job.script.join().includes("--dotenv pawl.env"))).toEqual(switching);
    expect(where(({ artifacts }) => artifacts?.when === "always" && artifacts.reports.dotenv)).toEqual(switching);
    const asking = ["undo-this-release", "return-to-this-release", "restore", "freeze"];
    expect(where((job) => job.manual_confirmation?.includes("production"))).toEqual(asking);
  });

  test.each([false, true])(
    "a dry run is not a deployment, and reads the build itself (prestage: %s)",
    async (prestage) => {
      const { publish, stage } = await jobsFor({ dry_run: true, prestage });
      expect(publish).toMatchObject({ environment: { action: "verify" }, dependencies: ["build"] });
      expect([publish.needs, stage]).toEqual([undefined, undefined]);
    },
  );

  // GitLab writes the rules with Ruby's inspect, whose form changed in Ruby 3.4.
  test.each([
    ['[{:if=>"$A", :when=>"delayed", :start_in=>"1 hour"}]', 2],
    ['[{start_in: "1 hour", when: "delayed"}]', 2],
    ['[{"when" => "delayed", "start_in" => "1 hour"}]', 2],
    ['[{if: "$start_in == \\"delayed\\"", when: "never"}, {when: "manual"}]', 0],
  ])("under the rules %s, an optional job's guard exits with %i", async (rules, exitCode) => {
    const [guard] = body[".pawl:$[[ inputs.environment ]]:optional"].before_script;
    const env = { GITLAB_CI: "true", CI_JOB_MANUAL: "true", PAWL_COMPONENT_RULES: `rules: ${rules} ` };
    expect(await execa("sh", ["-ec", guard], { env, reject: false })).toMatchObject({ exitCode });
  });

  test("with the user's own rules, publish is manual and blocking, and the rest are manual and optional", async () => {
    const { publish, ...others } = await jobsFor({ rules: [{ if: "$CI_COMMIT_BRANCH" }] }, WEB);
    expect(publish).toMatchObject({ when: "manual", interruptible: false, dependencies: ["build"], stage: "deploy" });
    expect(publish.allow_failure).toEqual({ exit_codes: [80] });
    expect(publish.needs).toBeUndefined();
    expect(Object.keys(others)).toHaveLength(11);
    for (const job of Object.values(others)) {
      expect(job).toMatchObject({ when: "manual", allow_failure: true, stage: ".post", needs: [] });
    }
  });

  test("the manual's overrides reach every job, or one alone", async () => {
    const [forAll, forOne] = blocks("docs/component.md", "Changing the jobs").map((block) => parse(block));
    const test = { stage: "test", script: ["true"] };
    const { publish, ...others } = await jobsFor({ prestage: true }, WEB, { ...forAll, test });
    for (const job of [publish, ...Object.values(others)]) {
      expect(job).toMatchObject({
        tags: ["deploy"],
        environment: { name: "production", deployment_tier: "production" },
      });
    }
    const alone = await jobsFor({}, WEB, { ...forOne, test });
    expect(alone.publish.needs.map(({ job }) => job)).toEqual(["build", "test"]);
    expect(alone.init.needs).toEqual([]);
  });

  test("only tags come from the user's defaults", async () => {
    const defaults = { tags: ["vps"], image: "ruby", before_script: ["bundle"], cache: { paths: ["vendor"] } };
    const { publish } = await jobsFor({}, {}, { default: defaults });
    expect(publish.tags).toEqual(["vps"]);
    expect(publish.image.name).toMatch(/\/pawl:\$PAWL_COMPONENT_SHA$/);
    expect([publish.before_script, publish.cache]).toEqual([undefined, undefined]);
  });
});
