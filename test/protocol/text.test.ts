import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { makeSite, startPawl } from "../rig/pawl.ts";
import { installScript, rawRequest, sendRaw } from "../rig/raw-client.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const sshd = await sshdForFile();

const shell = "-e '\"; cd; touch ran; $(cd; touch ran) `cd; touch ran` a[$(cd; touch ran)] %s%n \\c * &";
const codes =
  "\x1b[2J\x1b]0;title\x07\u009b31m\x01\x7f\u202e\r\x1b[0Ksection_start:1:x\r\n- a: !!js &b\nPAWL_OUTCOME=forged";
const hostile = `${shell}${codes},"after":{"generation":0}`;

async function expectNothingRan(site) {
  expect((await execa("find", [site.dir, sshd.home, "-name", "ran"])).stdout).toBe("");
}

test("branch names, reasons, users and file names stay text in every report", async () => {
  const site = await makeSite({ sshd });
  const dotenv = join(site.dir, "dotenv");
  const job = {
    CI_COMMIT_REF_NAME: hostile,
    CI_COMMIT_SHA: hostile,
    GITLAB_USER_LOGIN: hostile,
    CI_PIPELINE_URL: hostile,
  };
  const env = { ...site.env, ...job, HOME: site.dir, PAWL_DOTENV: dotenv };
  const run = async (outcome, ...args) => {
    const { stdout, stderr } = await startPawl(args, { env });
    expect(stdout + stderr, args[0]).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
    expect(`${stdout}\n${stderr}`, args[0]).not.toMatch(/^PAWL_OUTCOME=forged/m);
    expect(readFileSync(dotenv, "utf8")).toMatch(
      new RegExp(`^PAWL_OUTCOME=${args.includes("--dry-run") ? "done" : outcome}\nPAWL_LIVE_RELEASE=[\\w-]*\n$`),
    );
  };
  const tree = { "index.html": "x", [hostile]: "x" };
  const publish = (id, files = tree) => ["publish", site.build(files), "--pipeline-id", id];
  await run("accepted", ...publish(2));
  expect(readTree(site.path("current"))).toEqual(tree);
  await run("accepted", ...publish(3, { ...tree, [`${hostile}2`]: "y" }), "--dry-run");
  await run("accepted", ...publish(3, { ...tree, [`${hostile}2`]: "x" }));
  await run("stale-rejected", ...publish(1));
  await run("invalid", ...publish(4, { ...tree, [`${hostile}2`]: { link: "../outside" } }));
  await run("rolled-back", "rollback", "--expect", 3, "--reason", hostile);
  await run("done", "freeze", "--reason", hostile);
  await run("refused", ...publish(4));
  for (const command of ["status", "history", "doctor"]) await run("done", command);
  writeTree(site.path("current"), { [hostile]: "edited" });
  await run("unverified", "verify");
  const { entries } = await site.run("history");
  expect(entries.find(({ command }) => command === "freeze").reason).toBe(hostile);
  expect((await site.run("status")).releases[0].ref).toBe(hostile);
  await expectNothingRan(site);
});

test("paths and names with shell codes are used as they are", async () => {
  const site = await makeSite({ sshd, init: false });
  const root = join(site.dir, shell);
  Object.assign(site.env, { HOME: site.dir, PAWL_TARGET: sshd.target(`${site.dir}/${encodeURIComponent(shell)}`) });
  Object.assign(site.env, { PAWL_PROJECT: shell, PAWL_STREAM: shell });
  const old = writeTree(join(site.dir, `old ${shell}`), { "index.html": "old" });
  expect(await site.run("init", "--generation", 1, "--adopt", old)).toMatchObject({ outcome: "done" });
  const glob = `/${shell.replace(/[ ;]/g, "\\$&")}3`;
  const flags = [`--web-root=${shell}`, `--shared=${JSON.stringify([`${shell}2/`])}`, `--exclude=${glob}`];
  expect(await site.publish(2, { [`${shell}/index.html`]: "new" }, ...flags)).toMatchObject({ outcome: "accepted" });
  expect(readFileSync(join(root, "current", shell, "index.html"), "utf8")).toBe("new");
  expect(await site.run("status")).toMatchObject({ project: shell, stream: shell });
  await expectNothingRan(site);
});

test("any reason comes back from the journal as it was sent", async () => {
  const site = await makeSite();
  const everyAscii = String.fromCharCode(...Array(128).keys());
  const random = fc.sample(fc.string({ unit: "binary", minLength: 1 }), { seed: 1, numRuns: 30 });
  const reasons = [everyAscii, "\x01".repeat(2000), "\ud800", "\\", ...random];
  const requests = reasons.map((reason) => rawRequest({ command: "freeze", reason }));
  const { replies } = await sendRaw(await installScript(), site.root, ...requests);
  expect(replies.map(({ freeze }) => freeze)).toEqual(reasons);
  const records = site.journal().filter(({ event, command }) => event === "result" && command === "freeze");
  expect(records.map(({ reason }) => reason)).toEqual(reasons);
});
