import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { pawlUnder } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { writeTree } from "../rig/tree.ts";
import { makeServedSite } from "../rig/web.ts";

const sshd = await sshdForFile();
const key = readFileSync(sshd.key, "utf8");
const keyLine = key.split("\n")[3];
const slashedLine = "zgAAAAtzc2gtZWQyNTUxOQAAACDw0Xq2/VHG2Rz30pqC7ZjsUDfxp/9+C9XJD7JF2t3zDA";
const secrets = { PAWL_SSH_KEY: key, PAWL_CHECK_AUTH: "ann:hunter2", CI_JOB_TOKEN: "glcbt-token" };

function expectNoSecret(text) {
  for (const secret of [keyLine, slashedLine, "hunter2", btoa("ann:hunter2"), "glcbt-token"])
    expect(text).not.toContain(secret);
}

test("no secret reaches a report, the root, or another process's arguments or environment", async () => {
  const site = await makeServedSite(undefined, { sshd, env: { ...secrets, TMPDIR: scratch() } });
  const [trace, dotenv] = ["trace", "dotenv"].map((name) => join(site.dir, name));
  const strace = ["strace", "--follow-forks", "--trace=execve", "--no-abbrev", "--string-limit=9999", "-o", trace];
  // The key must be gone while the connection is still in use.
  writeTree(site.root, { "hooks/after-switch": { executable: `#!/bin/sh\nenv\ntest ! -e ${site.env.TMPDIR}/*` } });
  const args = ["publish", site.build({ "index.html": "x" }), "--pipeline-id", 1, "--dotenv", dotenv];
  const result = await pawlUnder(strace, args, site.env);
  expect(result).toMatchObject({ outcome: "accepted", check: "live" });
  const [, ...children] = readFileSync(trace, "utf8").split("\n");
  expect(children.join()).toContain('"ssh"');
  const { stdout: stored } = await execa("grep", ["-r", "-a", "", site.root, dotenv]);
  expectNoSecret(JSON.stringify(result) + children.join() + stored);
  expect(readdirSync(site.env.TMPDIR)).toEqual([]);
});

test("a local target's hooks get no secret", async () => {
  const site = await makeSite({ env: secrets });
  writeTree(site.root, { "hooks/after-switch": { executable: "#!/bin/sh\nenv" } });
  const { stderr } = await site.publish(1);
  expect(stderr).toContain("PAWL_RELEASE=1-");
  expectNoSecret(stderr);
});

test.for([
  ["--known-hosts", key],
  ["--check-ca", key, "--url", "https://127.0.0.1"],
  ["--ssh-key", "hunter2.secret"],
  ["--known-hosts", "my/hunter2"],
  ["--check-ca", "glcbt-token.01.abc", "--url", "https://127.0.0.1"],
  ["--ssh-key", keyLine],
  ["--ssh-key", slashedLine],
  ["--ssh-key", key.split("\n").slice(1, -2).join("")],
  [`--sshkey=${key}`],
  [key],
  ["--checkauth=ann:hunter2"],
  ["--check-auth", "ann", "hunter2"],
  ["--target", "ann:hunter2@127.0.0.1:/site"],
  ["--target", "ssh://ann:hunter2@127.0.0.1/site"],
  ["--jump", "ann:hunter2@127.0.0.1"],
  ["--url", "ann:hunter2@127.0.0.1"],
  ["--url", "http://localhost:1/hunter2@127.0.0.1"],
])("a secret in the wrong place is invalid, and not quoted (%#)", async (flags) => {
  const site = await makeSite({ sshd, init: false, env: { PAWL_NO_CHECK: "" } });
  const result = await site.run("verify", ...flags);
  expect(result.outcome).toBe("invalid");
  expectNoSecret(JSON.stringify(result));
});
