import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { execa } from "execa";
import { expect } from "vitest";
import { encodeRequest, FrameReader, protocolVersion } from "../../src/protocol/wire.ts";
import { bundle, pawl, scratch } from "./pawl.ts";
import { writeTree } from "./tree.ts";

const script = execFileSync(process.execPath, [bundle, "server-script"], { encoding: "utf8" });
// It is too long for one argument.
const middle = script.indexOf("\n", script.length / 2);
const halves = { SCRIPT_1: script.slice(0, middle), SCRIPT_2: script.slice(middle) };
const bash = execFileSync("bash", ["-c", 'printf %s "$BASH"'], { encoding: "utf8" });

/**
 * Runs the server script on `input`, without the client, in a process group of its own. `prelude` is Bash that runs
 * first, and can talk to `control` on descriptor 3. Gives the replies, with a key's values joined by spaces.
 */
export async function runScript(
  input,
  { prelude = "", control = (socket) => socket.resume(), env = {}, prefix = [] } = {},
) {
  const [file, ...args] = [
    ...prefix,
    bash,
    "--norc",
    "-c",
    `export -n SCRIPT_1 SCRIPT_2; ${prelude}\neval "$SCRIPT_1$SCRIPT_2"`,
  ];
  const child = spawn(file, args, {
    detached: true,
    env: { PATH: process.env.PATH, HOME: "/nonexistent", ...halves, ...env },
    stdio: ["pipe", "pipe", "ignore", "pipe"],
  });
  for (const pipe of [child.stdin, child.stdio[3]]) pipe.on("error", () => {});
  control(child.stdio[3]);
  child.stdin.end(input);
  const reader = new FrameReader(/token=(\w+)/.exec(input)[1]);
  const replies = [{}];
  child.stdout.on("data", (chunk) => {
    for (const [key, value] of reader.push(chunk)) {
      const reply = replies.at(-1);
      if (key === "end") replies.push({});
      else reply[key] = key in reply ? `${reply[key]} ${value}` : String(value);
    }
  });
  await once(child, "close");
  return replies.slice(0, -1);
}

/** Sends requests straight to the script, which is several times cheaper than a command each. */
export function ask(site, ...requests) {
  const id = () => randomBytes(16).toString("hex");
  const hello = { command: "hello", protocol: protocolVersion, token: id(), root: site.root };
  const filled = requests.map((request) => ({ op: id(), lock_timeout: 60, keep: 1000, reason: "test", ...request }));
  return runScript([hello, ...filled].map(encodeRequest).join(""), { env: site.env, prefix: site.prefix });
}

/** Runs a command on a local site, and gives what it sent to the script, for `runScript` to replay. */
export async function record(site, args, { mayFail = false } = {}) {
  const dir = scratch();
  writeTree(dir, {
    bash: {
      executable: `#!/bin/sh\nPATH='${process.env.PATH}'\ntee '${dir}/input' | ${site.prefix?.join(" ") ?? ""} '${bash}' "$@"\n`,
    },
  });
  const result = await pawl(args, { env: { ...site.env, PATH: `${dir}:${process.env.PATH}` } });
  if (!mayFail) expect(result.exitCode, result.message).toBe(0);
  const sent = readFileSync(join(dir, "input"));
  // Without the script's head, and its rest, which follows the greeting and the first request.
  const start = sent.indexOf("command=hello");
  const restAt = sent.indexOf("\0\0", sent.indexOf("\0\0", start) + 2) + 2;
  const restEnd = sent.indexOf("\n", restAt) + 1 + Number.parseInt(sent.subarray(restAt, restAt + 9), 10);
  return Buffer.concat([sent.subarray(start, restAt), sent.subarray(restEnd)]);
}

const mutations = {
  lock: ['take_flock "$seconds" "$lock_descriptor"', "true"],
  syncs: ["umask 022", 'umask 022; sync() { :; }; dd() { [[ $* == *fsync* ]] || command dd "$@"; }'],
  comparison: ["((request[pipeline] > state[counter])) || verdict stale-rejected number", ":"],
};

/** The path of a copy of the bundle whose script lacks one of its guards. */
export function bundleWithout(guard) {
  const [text, replacement] = mutations[guard];
  expect(script.includes(text), `the script has ${text}`).toBe(true);
  const mutate = (part) => gzipSync(String(gunzipSync(Buffer.from(part, "base64"))).replace(text, () => replacement));
  const source = readFileSync(bundle, "utf8");
  const mutant = source.replace(/(?<=")H4sI[\w+/=]{10000,}/g, (part) => mutate(part).toString("base64"));
  const path = join(scratch(), "mutant.cjs");
  writeFileSync(path, mutant);
  return path;
}

/** Like `site.publish`, but with another bundle. */
export async function publishWith(file, site, id, ...flags) {
  const args = [file, "--json", "publish", site.build({ "index.html": `page ${id}` }), "--pipeline-id", id, ...flags];
  const env = { PATH: process.env.PATH, HOME: "/nonexistent", ...site.env };
  const { stdout } = await execa(process.execPath, args.map(String), { env, extendEnv: false, reject: false });
  return JSON.parse(stdout);
}
