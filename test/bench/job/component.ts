import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse, stringify } from "yaml";
import { TEMPLATE } from "../../../scripts/image-path.ts";
import { REPOSITORY } from "../paths.ts";

/** The jobs that the component makes of these inputs, by name, as gitlab-ci-local expands them in `dir`. */
export async function componentJobs(dir, inputs) {
  mkdirSync(dir);
  // Only a component has `component.sha`, and a local include needs no GitLab.
  const template = readFileSync(join(REPOSITORY, TEMPLATE), "utf8").replaceAll("$[[ component.sha ]]", "latest");
  writeFileSync(join(dir, "component.yml"), template);
  const pipeline = { include: [{ local: "/component.yml", inputs }], build: { stage: "build", script: "make" } };
  writeFileSync(join(dir, ".gitlab-ci.yml"), stringify(pipeline));
  const run = execa({ cwd: dir, env: { HOME: dir } });
  await run`git init --quiet --initial-branch=main`;
  await run`git add .`;
  const { stdout } =
    await run`${process.execPath} ${join(REPOSITORY, "node_modules/gitlab-ci-local/dist/index.js")} --preview`;
  return parse(stdout);
}

/** What a job runs, and the variables that it has: its own, then those that it is `given`. */
export function scriptOf(job, given) {
  const expand = (value) => String(value).replace(/\$\{?(\w+)\}?/g, (_, name) => given[name] ?? "");
  const own = Object.entries(job.variables).map(([name, value]) => [name, expand(value)]);
  const script = [job.before_script ?? [], job.script].flat(2).join("\n");
  return { script, variables: { ...Object.fromEntries(own), ...given } };
}
