import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { bundle, makeSite, scratch } from "../rig/pawl.ts";
import { publishWith } from "../rig/script.ts";
import { makeSystem } from "../rig/systems.ts";

const top = join(import.meta.dirname, "../..");

test("a bundle runs under another Node than the one that built it", { timeout: 600_000 }, async (context) => {
  needRoot(context);
  const debian = await makeSystem("Debian 13", ["nodejs"]);
  const site = await makeSite();
  const ours = join(site.dir, "pawl");
  cpSync(bundle, ours);
  await debian.asRoot(`${ours} publish ${site.build({ "index.html": "page 1" })} --pipeline-id 1`, { env: site.env });
  expect(site.page()).toBe("page 1");

  const [theirs, again] = [await buildIn(debian), await buildIn(debian)];
  expect(await publishWith(theirs, site, 2)).toMatchObject({ outcome: "accepted" });
  expect(readFileSync(theirs).equals(readFileSync(again))).toBe(true);
});

/** Builds a copy of the checkout with that system's Node, and gives the bundle's path. */
async function buildIn(system) {
  const cwd = scratch();
  for (const path of ["src", "scripts", "package.json", "tsconfig.json"]) {
    cpSync(join(top, path), join(cwd, path), { recursive: true });
  }
  mkdirSync(join(cwd, "node_modules"));
  const withModules = ["--mount", "sh", "-c", 'mount --bind "$0/node_modules" node_modules && exec "$@"', top];
  const command = ["/usr/bin/node", "--import", "tsx", "scripts/build.ts"];
  await execa("unshare", [...withModules, ...system.prefix, ...command], { cwd });
  return join(cwd, "dist/pawl.cjs");
}
