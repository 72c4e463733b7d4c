import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { bundle, makeSite } from "../rig/pawl.ts";
import { makeSystem } from "../rig/systems.ts";

test("the bundle publishes under another Node than the one that built it", { timeout: 600_000 }, async (context) => {
  needRoot(context);
  const debian = await makeSystem("Debian 13", ["nodejs"]);
  const versions = await debian.asRoot("node -p 'JSON.stringify(process.versions)'");
  if (versions.stdout === JSON.stringify(process.versions)) context.skip("Debian 13's Node built the bundle");

  const site = await makeSite();
  copyFileSync(bundle, join(site.dir, "pawl"));
  const build = site.build({ "index.html": "published" });
  await debian.asRoot(`${site.dir}/pawl publish ${build} --pipeline-id 1`, { env: site.env, extendEnv: false });
  expect(site.page()).toBe("published");
});
