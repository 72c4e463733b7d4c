import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bundle, makeSite } from "../rig/pawl.ts";
import { serve } from "../rig/served.ts";

/** Runs a checked publish under Node's `flags`, and gives its stdout. */
async function publishUnder(site, flags) {
  await serve(site);
  const build = site.build({ "index.html": '<script src="/app.js"></script>', "app.js": "start()" });
  const env = { PATH: process.env.PATH, ...site.env };
  const args = [...flags, bundle, "publish", build, "--pipeline-id", "1"];
  return (await execa(process.execPath, args, { env, extendEnv: false })).stdout;
}

test("most of the bundle is not parsed until the connection is on its way", async () => {
  const site = await makeSite();
  const counter = join(site.dir, "counter.cjs");
  writeFileSync(
    counter,
    `const vm = require("node:vm"), { compileFunction } = vm;
    let parsed = 0;
    vm.compileFunction = (source, ...rest) => ((parsed += source.length), compileFunction(source, ...rest));
    require("node:diagnostics_channel").subscribe("child_process", () => console.log("parsed", parsed));`,
  );
  const parsed = Number(/^parsed (\d+)/.exec(await publishUnder(site, ["--require", counter]))[1]);
  expect(parsed).toBeGreaterThan(0);
  expect(parsed).toBeLessThan(statSync(bundle).size / 3);
});

test("the check leaves V8 no WebAssembly to optimise, which the exit would wait for", async () => {
  // With so small a budget, V8 would optimise whatever runs.
  const trace = await publishUnder(await makeSite(), ["--trace-wasm-compilation-times", "--wasm-tiering-budget=1000"]);
  expect(trace).toContain("using Liftoff");
  expect(trace).not.toContain("using TurboFan");
});
