import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { blocks } from "../rig/manual.ts";
import { pawl, scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

export const PAGE = "docs/apps.md";

export const blocksOf = (heading) => blocks(PAGE, heading);

/** An npm package with no dependencies, which installs with no network. */
export const npmPackage = (scripts = {}) => ({
  "package.json": JSON.stringify({ scripts }),
  "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": {} } }),
  ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
});

export const saveHook = (site, name, text) => writeTree(site.path("hooks"), { [name]: { executable: text } });

/**
 * A repository with a printed pipeline. Gives a function that commits changes, where null deletes a file, runs the
 * build job's script, and publishes with the inputs as GitLab passes them. The site's own target and URL stand.
 */
export function makeRepository(site, pipeline, files) {
  const { include, build } = parse(pipeline);
  const { target: _target, url: _url, ...inputs } = include[0].inputs;
  const dir = writeTree(scratch(), files);
  const home = writeTree(scratch(), { ".gitconfig": "[user]\nname = developer\nemail = developer@example.invalid\n" });
  const script = ["rm -rf dist; git init -q; git add -A; git commit -q --allow-empty -m Change", ...build.script];
  return async (id, changes = {}) => {
    for (const [path, content] of Object.entries(changes)) {
      if (content === null) rmSync(join(dir, path));
      else writeTree(dir, { [path]: content });
    }
    const offline = { npm_config_offline: "true", npm_config_audit: "false", COMPOSER_DISABLE_NETWORK: "1" };
    const env = { PATH: process.env.PATH, HOME: home, CI_PIPELINE_ID: String(id), ...offline };
    await execa("sh", ["-ec", script.join("\n")], { cwd: dir, env, extendEnv: false, stdin: "ignore" });
    return pawl(["publish", "dist", "--pipeline-id", id], {
      cwd: dir,
      env: { ...site.env, ...variablesOf(inputs, id) },
    });
  };
}

function variablesOf(inputs, id) {
  const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value)).replace("$CI_PIPELINE_ID", id);
  return Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => [`PAWL_INPUT_${name.toUpperCase()}`, textOf(value)]),
  );
}
