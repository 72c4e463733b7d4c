import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { makeLiveSite } from "../rig/live.ts";
import { recordsOf } from "../rig/log.ts";
import { bundle, pawl, scratch, startPawl } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";
import { serve } from "../rig/web.ts";
import { makeLocalCluster } from "../servers/cluster.ts";

const env = { PAWL_LOG_FORMAT: " JSON ", GITLAB_CI: "true" };

test("a job's log has only records: a hook's lines, warnings and the result, with no secret", async () => {
  const site = await makeLiveSite({ ssh: true, env });
  const { port } = await serve("return 401;");
  const key = readFileSync(site.sshd.key, "utf8");
  Object.assign(site.env, { PAWL_SSH_KEY: key, PAWL_NO_CHECK: "", PAWL_URL: `http://ann:hunter2@127.0.0.1:${port}` });
  site.hook("after-switch", String.raw`printf 'one\n\033[2Jtwo\302\233\n'`);
  const result = await site.publish(1, undefined, "--exclude", "*.map", "--check-timeout", 1);
  const records = recordsOf(result.stderr);
  expect(records).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ level: "warn", event: "unused-glob", glob: "*.map" }),
      expect.objectContaining({ event: "hook-output", source: "after-switch", message: "\x1b[2Jtwo\x9b" }),
      expect.objectContaining({ event: "hook-ended", status: 0, server: site.env.PAWL_TARGET }),
    ]),
  );
  const { message, release } = result;
  expect(records.at(-1)).toMatchObject({ level: "error", event: "result", outcome: "unverified", message, release });
  for (const text of ["hunter2", btoa("ann:hunter2"), key.split("\n")[3], "\x9b"]) {
    expect(result.stderr).not.toContain(text);
  }
});

test("each server's row is a record, and stdout is as without the flag", async () => {
  const cluster = await makeLocalCluster();
  await cluster.publish(1);
  const plain = await startPawl(["history"], { env: cluster.env });
  expect((await startPawl(["history"], { env: { ...cluster.env, ...env } })).stdout).toBe(plain.stdout);
  const { stderr, live } = await cluster.publish(2, undefined, "--log-format", "json");
  expect(recordsOf(stderr).filter(({ event }) => event === "server-result")).toMatchObject(
    cluster.servers.map(({ root }) => ({ level: "info", server: root, outcome: "accepted", live })),
  );
});

test.for([[], ["publsh"], ["status", "--frob"], ["status", "--dotenv", "/nonexistent/a"], ["status", "--dotenv"]])(
  "a bad command line is one record (%#)",
  async (args) => {
    for (const run of [
      startPawl(["--log-format=json", ...args]),
      startPawl(args, { env: { ...env, PAWL_JSON: "?" } }),
    ]) {
      expect(recordsOf((await run).stderr)).toMatchObject([{ level: "error", event: "result", outcome: "invalid" }]);
    }
  },
);

test("an unknown format is invalid", async () => {
  expect((await pawl(["status", "--log-format", "xml"])).message).toContain("must be text or json");
});

test("a warning of Node's is a record", async () => {
  const site = await makeLiveSite({ env: { ...env, NODE_TLS_REJECT_UNAUTHORIZED: "0" } });
  await site.ship(1);
  site.env.PAWL_NO_CHECK = "";
  const { stderr } = await site.run("verify", "--url", "https://127.0.0.1:1", "--check-timeout", 0);
  expect(recordsOf(stderr).map(({ event }) => event)).toContain("node-warning");
});

test("a terminal gets no bar", async () => {
  const dir = writeTree(scratch(), { "build/large": "" });
  await execa("truncate", ["-s", "500M", join(dir, "build/large")]);
  const command = `${bundle} pack ${dir}/build --passport ${dir}/passport --pipeline-id 1 --log-format json`;
  const { stdout } = await execa("script", ["-qec", command, "/dev/null"]);
  expect(recordsOf(stdout).at(-1)).toMatchObject({ outcome: "done" });
});
