import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { commands } from "../../src/cli/commands.ts";
import { bundle, makeSite, pawl, startPawl } from "../rig/pawl.ts";

test.each(commands.map(({ usage }) => usage.split(" ")[0]))("%s has help with an example", async (name) => {
  expect(await startPawl([name, "--help"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`Example:\n  pawl ${name}`),
  });
});

test.each([
  [[], "no command"],
  [["publsh"], "publish"],
  [["status", "--frob"], "--frob"],
  [["publish", "--keep-assets", "assets/**"], "--keep-assets is gone"],
  [["publish", "--keep-assets=assets/**"], "earlier/"],
  [["status"], "PAWL_TARGET"],
  [["status", "extra"], "too many"],
  [["status", "--lock-timeout", "1m"], "--lock-timeout"],
  [["publish", "--target", "/nonexistent/a", "--pipeline-id", "1"], "--no-check"],
  [["publish", "--url", "example.com"], "https://"],
  [["publish", "--url", '"https://127.0.0.1"'], "in quotes"],
  [["publish", "--url", "https://127.0.0.1/ # prod"], "comment"],
  [["status", "--target", "'deploy@127.0.0.1:/srv/site'"], "in quotes"],
  [["publish", "--keep-releases", "0"], "from 1"],
  [["publish", "--no-check"], "--pipeline-id"],
  [["status", "--dotenv", "/nonexistent/a"], "--dotenv"],
  [["--dotenv", "/nonexistent/a", "status", "--dotenv=/nonexistent/b"], "--dotenv is given twice"],
])("%j is invalid, as one JSON object", async (args, cause) => {
  expect(await pawl(args)).toMatchObject({ outcome: "invalid", exitCode: 2, message: expect.stringContaining(cause) });
});

test("variables count as users type them, and a flag or an input outranks them", async () => {
  const site = await makeSite();
  const dotenv = join(site.dir, "pawl.env");
  Object.assign(site.env, {
    PAWL_TARGET: ` ${site.root}\r\n`,
    PAWL_NO_CHECK: " TRUE ",
    PAWL_DOTENV: dotenv,
    PAWL_URL: "",
  });
  Object.assign(site.env, { CI_PIPELINE_ID: "1", PAWL_PIPELINE_ID: "\uFEFF2\r", PAWL_INPUT_NO_CHECK: "false " });
  const dir = site.build({ "index.html": "" });
  expect((await site.run("publish", dir)).generation).toBe(2);
  site.env.PAWL_INPUT_PIPELINE_ID = "3";
  expect((await site.run("publish", dir)).generation).toBe(3);
  const { release } = await site.run("publish", dir, "--pipeline-id", 4);
  expect((await site.run("publish", dir)).outcome).toBe("stale-rejected");
  expect(readFileSync(dotenv, "utf8")).toBe(`PAWL_OUTCOME=stale-rejected\nPAWL_LIVE_RELEASE=${release}\n`);
});

test("a child pipeline must be given its parent's number", async () => {
  const site = await makeSite({ env: { CI_PIPELINE_ID: "900", CI_PIPELINE_SOURCE: "parent_pipeline" } });
  const dir = site.build({ "index.html": "" });
  expect(await site.run("publish", dir)).toMatchObject({
    outcome: "invalid",
    message: expect.stringContaining("PAWL_PIPELINE_ID"),
  });
  site.env.PAWL_PIPELINE_ID = "7";
  expect((await site.run("publish", dir)).generation).toBe(7);
});

test("a job's log has closed sections and a closing line", async () => {
  const site = await makeSite({ env: { GITLAB_CI: "true" } });
  const { stderr } = await site.publish(1);
  const sections = (edge) =>
    Array.from(stderr.matchAll(new RegExp(`section_${edge}:\\d+:(\\w+)`, "g")), (match) => match[1]);
  expect(sections("start")).toEqual(["pawl_reading_the_build", "pawl_uploading"]);
  expect(sections("end")).toEqual(sections("start"));
  expect(stderr).toMatch(/1 of 1 file changed, [\d.]+ kB sent, in [\d.]+ s\.$/);
});

test("a terminal gets a bar", async () => {
  const site = await makeSite({ init: false });
  const dir = site.build({ large: "" });
  await execa("truncate", ["-s", "2G", join(dir, "large")]);
  const command = `${bundle} pack ${dir} --passport ${site.dir}/passport --pipeline-id 1`;
  const { stdout } = await execa("script", ["-qec", command, "/dev/null"]);
  expect(stdout).toMatch(/Reading the build \[#+ +\] .* of 2.15 GB/);
});
