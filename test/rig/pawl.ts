import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { writeTree } from "./tree.ts";

export const bundle = join(import.meta.dirname, "../../dist/pawl.cjs");

/** Starts the built bundle, in an environment that holds no CI's variables. */
export function startPawl(args, { env = {}, ...options } = {}) {
  const base = { PATH: process.env.PATH, HOME: "/nonexistent" };
  return execa(process.execPath, [bundle, ...args.map(String)], {
    reject: false,
    extendEnv: false,
    env: { ...base, ...env },
    ...options,
  });
}

/** Runs a command with --json, and gives its object together with `exitCode` and `stderr`. */
export async function pawl(args, options = {}) {
  const { stdout, stderr, exitCode } = await startPawl(["--json", ...args], options);
  return { ...JSON.parse(stdout), exitCode, stderr };
}

/** A directory that any user can enter, removed after the test. */
export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "pawl-test-"));
  chmodSync(dir, 0o755);
  onTestFinished(async () => {
    // The server may still be deleting old releases in there.
    await execa("sh", ["-c", 'rm -rf "$0" 2>/dev/null || { sleep 1; rm -rf "$0"; }', dir]);
  });
  return dir;
}

/**
 * A root for one test: behind `sshd` if given, else local, and initialised at generation 0 unless `init` is false.
 * `view` says where the test finds a path of the server. The script runs as the tests do: see also `makeUserSite`.
 */
export async function makeSite({ sshd, init = true, env = {}, root, view = (path) => path } = {}) {
  const dir = scratch();
  root ??= join(dir, "root");
  const access = sshd
    ? { PAWL_TARGET: sshd.target(root), PAWL_SSH_KEY: sshd.key, PAWL_KNOWN_HOSTS: sshd.knownHosts }
    : { PAWL_TARGET: root };
  let builds = 0;
  const site = {
    dir,
    root,
    /** Tests may change these. Unset PAWL_NO_CHECK to check a URL. */
    env: { ...access, PAWL_NO_CHECK: "true", ...env },
    path: (...parts) => view(join(root, ...parts)),
    run: (...args) => pawl(args, { env: site.env }),
    build: (tree) => writeTree(join(dir, `build-${++builds}`), tree),
    /** Publishes `tree`, by default one page that holds the pipeline id. */
    publish: (id, tree = { "index.html": `page ${id}` }, ...flags) =>
      site.run("publish", site.build(tree), "--pipeline-id", id, ...flags),
    rollback: (expected, ...flags) => site.run("rollback", "--expect", expected, "--reason", "test", ...flags),
    page: (path = "index.html") => readFileSync(site.path("current", path), "utf8"),
    live: () => (existsSync(site.path("current")) ? basename(readlinkSync(site.path("current"))) : undefined),
    /** A retired release has a hidden name while it is being deleted. */
    releases: () => readdirSync(site.path("releases")).filter((name) => !name.startsWith(".")),
    journal: () => readFileSync(site.path("journal.jsonl"), "utf8").trimEnd().split("\n").map(JSON.parse),
  };
  if (init) expect(await site.run("init", "--project", "test", "--generation", 0)).toMatchObject({ outcome: "done" });
  return site;
}
