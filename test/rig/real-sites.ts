import { mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { cached } from "./cache.ts";

/**
 * The sites of test/fixtures/sites, with each tool's command, its output and the variable that it shows to scripts.
 * All have the same four pages, a green heading, and a button that loads a chunk which names the build's edition.
 */
export const tools = {
  vite: { command: "npm run build", output: "dist", variable: "VITE_EDITION" },
  astro: { command: "npm run build", output: "dist", variable: "PUBLIC_EDITION" },
  next: { command: "npm run build", output: "out", variable: "NEXT_PUBLIC_EDITION" },
  hugo: { command: "hugo", output: "public", variable: "HUGO_EDITION" },
};

export const sourceOf = (tool) => join(import.meta.dirname, "../fixtures/sites", tool);

const install = `mkdir "$1" && cd "$1" && cp "$0"/package*.json .
npm ci --ignore-scripts --no-audit --no-fund --prefix . --cache npm-cache`;

/** A directory with a site's `node_modules`, and an `npm-cache` from which `npm ci` can install them with no network. */
export function packagesOf(tool) {
  const lockfile = readFileSync(join(sourceOf(tool), "package-lock.json"));
  return cached(tool, [install, lockfile], ["sh", "-ec", install, sourceOf(tool)]);
}

/** Builds a site once for each edition, with no network. Gives a directory for each by its name, and `remove`. */
export async function buildSite(tool, editions) {
  const { command, output, variable } = tools[tool];
  const dir = mkdtempSync(join(tmpdir(), "pawl-site-"));
  const remove = () => rmSync(dir, { recursive: true });
  const packages = command.startsWith("npm") ? [join(await packagesOf(tool), "node_modules")] : [];
  const env = { PATH: process.env.PATH, HOME: dir, ASTRO_TELEMETRY_DISABLED: "1", NEXT_TELEMETRY_DISABLED: "1" };
  const builds = {};
  try {
    await execa("cp", ["-a", `${sourceOf(tool)}/.`, ...packages, dir]);
    for (const edition of editions) {
      const options = { cwd: dir, extendEnv: false, env: { ...env, [variable]: String(edition) } };
      await execa("unshare", ["--net", "sh", "-c", command], options);
      builds[edition] = join(dir, `.edition-${edition}`);
      renameSync(join(dir, output), builds[edition]);
    }
  } catch (error) {
    remove();
    throw error;
  }
  return { ...builds, remove };
}
