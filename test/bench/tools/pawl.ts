import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { REPOSITORY } from "../paths.ts";
import { countReleases, KEEP_RELEASES } from "../root.ts";

/** The project that every root is bound to: GitLab's host and the project's number. */
export const PROJECT = "gitlab.example.com/1";

/** Builds pawl and gives the path of a copy, so that a build made meanwhile changes nothing. */
export async function buildPawl(work) {
  await execa("npm", ["run", "build"], { cwd: REPOSITORY });
  copyFileSync(join(REPOSITORY, "dist/pawl.cjs"), join(work, "pawl.cjs"));
  return join(work, "pawl.cjs");
}

export function pawl({ name, root, sites, build, programs, links: { direct }, hook }) {
  const cli = [process.execPath, programs[name]];
  const run = ({ sshd, ports, time }, args) => {
    const targets = ports.flatMap((via) => ["--target", sshd.target(root, { via })]);
    return time([...cli, ...args, ...targets, "--ssh-key", sshd.key, "--known-hosts", sshd.knownHosts, "--json"]);
  };
  const publish = (link, args = []) =>
    run(link, ["publish", build.dir, "--pipeline-id", String(build.pipeline), "--no-check", ...args]);
  return {
    cli,
    run,
    publish,
    async init() {
      await run(direct, ["init", "--project", PROJECT, "--generation", "0"]);
      if (!hook) return;
      mkdirSync(join(root, "hooks"), { recursive: true });
      writeFileSync(join(root, "hooks/before-switch"), `#!/bin/sh\n${hook}\n`, { mode: 0o755 });
    },
    async fill() {
      for (let count = countReleases(sites[0]); count < KEEP_RELEASES; count++) {
        build.pipeline++;
        await publish(direct);
      }
    },
  };
}
