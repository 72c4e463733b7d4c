import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort, startDaemon } from "./daemon.ts";
import { scratch } from "./pawl.ts";
import { makeKey } from "./sshd.ts";
import { makeSystem } from "./systems.ts";

/** A system's dropbear, for one test. `makeSite` takes it in place of an sshd. */
export async function startDropbear(name) {
  const system = await makeSystem(name);
  const dir = scratch();
  const [key, hostKey, knownHosts] = ["key", "host", "known_hosts"].map((file) => join(dir, file));
  const port = await freePort();
  await makeKey(key);
  const { stdout } = await system.asRoot(`dropbearkey -t ed25519 -f ${hostKey}`);
  writeFileSync(knownHosts, `[127.0.0.1]:${port} ${/^ssh-ed25519 \S+/m.exec(stdout)[0]}\n`);
  await system.asDeploy("mkdir -m 700 ~/.ssh && touch ~/.ssh/authorized_keys");
  const [file, ...args] = [...system.prefix, "/usr/sbin/dropbear", "-F", "-E", "-s", "-r", hostKey];
  const daemon = await startDaemon(file, [...args, "-P", join(dir, "pid"), "-p", `127.0.0.1:${port}`], port);
  onTestFinished(daemon.stop);
  return {
    ...system,
    key,
    knownHosts,
    authorize: (options) =>
      writeFileSync(join(system.home, ".ssh/authorized_keys"), `${options} ${readFileSync(`${key}.pub`)}`),
    target: (root) => `ssh://deploy@127.0.0.1:${port}${root}`,
  };
}
