import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { makeSite, scratch } from "../rig/pawl.ts";

const top = join(import.meta.dirname, "../..");

/** A copy of the checkout's files, without what was built or installed. */
async function freshCheckout() {
  const dir = scratch();
  const { stdout } = await execa("git", ["ls-files", "-z"], { cwd: top });
  for (const path of stdout.split("\0").filter(Boolean)) cpSync(join(top, path), join(dir, path));
  return dir;
}

async function expectToPublish(source, { isGlobal = false } = {}) {
  const site = await makeSite();
  const project = site.build({ "package.json": "{}" });
  await execa("npm", ["install", "--prefer-offline", ...(isGlobal ? ["--global", "--prefix", project] : []), source], {
    cwd: project,
  });
  const args = ["publish", site.build({ "index.html": "installed" }), "--pipeline-id", "1"];
  await execa(join(project, isGlobal ? "bin/pawl" : "node_modules/.bin/pawl"), args, {
    env: { ...site.env, PATH: process.env.PATH },
    extendEnv: false,
  });
  expect(site.page()).toBe("installed");
}

test("in a fresh checkout the demo runs, and npm pack gives a pawl that publishes", { timeout: 600_000 }, async () => {
  const cwd = await freshCheckout();
  const { stdout } = await execa("npm", ["run", "demo"], { cwd });
  expect(stdout).toMatch(/\naccepted: 102-.*\nstale-rejected: .*\(exit code 80\).*Built by pipeline 102/s);
  const packed = await execa("npm", ["pack", "--silent"], { cwd });
  await expectToPublish(join(cwd, packed.stdout.split("\n").at(-1)));
});

test.runIf(isWide)("installed from a git URL or a fresh clone, pawl publishes", { timeout: 600_000 }, async () => {
  const cwd = await freshCheckout();
  const git = (...args) =>
    execa("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd });
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "All");
  await expectToPublish(`git+file://${cwd}`);
  await expectToPublish(`git+file://${cwd}`, { isGlobal: true });
  await expectToPublish(cwd, { isGlobal: true });
});
