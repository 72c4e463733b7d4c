import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { CACHE } from "./paths.ts";

/** The directory that `make(dir)` filled, now or in an earlier run with the same `recipe`. It replaces any other. */
export async function cached(name, recipe, make) {
  const dir = join(CACHE, `${name}-${createHash("sha256").update(JSON.stringify(recipe)).digest("hex").slice(0, 12)}`);
  if (existsSync(dir)) return dir;
  console.error(`Preparing ${dir}, once.`);
  const draft = `${dir}.draft`;
  mkdirSync(CACHE, { recursive: true });
  for (const old of readdirSync(CACHE).filter((entry) => entry.startsWith(`${name}-`)))
    rmSync(join(CACHE, old), { recursive: true });
  mkdirSync(draft);
  await make(draft);
  renameSync(draft, dir);
  return dir;
}

export async function installFromNpm(dir, packages) {
  await execa("npm", ["install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", ...packages]);
}
