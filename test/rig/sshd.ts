import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { freePort, startDaemon } from "./daemon.ts";

/**
 * A real sshd on loopback with its own keys and an empty home. `env` is set on the remote side, and `prefix` is a
 * command to run it under. Debian 12's own key exchange costs more than a small publish, so it takes `stockKex`.
 */
export async function startSshd({ env = {}, config = [], prefix = [], stockKex = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "pawl-sshd-"));
  chmodSync(dir, 0o755);
  const [key, hostKey, knownHosts, authorizedKeys, home] = ["key", "host", "known_hosts", "authorized", "home"].map(
    (name) => join(dir, name),
  );
  await Promise.all([key, hostKey].map((path) => makeKey(path)));
  const port = await freePort();
  const hostPublicKey = readFileSync(`${hostKey}.pub`, "utf8").trim();
  const authorize = (options = "") => writeFileSync(authorizedKeys, `${options} ${readFileSync(`${key}.pub`)}`);
  authorize();
  mkdirSync(home);
  writeFileSync(knownHosts, `[127.0.0.1]:${port} ${hostPublicKey}\n`);
  const remoteEnv = Object.entries({ HOME: home, ...env }).map(([name, value]) => `"${name}=${value}"`);
  const lines = [
    ...config,
    ...(stockKex ? [] : ["KexAlgorithms curve25519-sha256,ecdh-sha2-nistp256"]),
    `Port ${port}`,
    "ListenAddress 127.0.0.1",
    `HostKey ${hostKey}`,
    `AuthorizedKeysFile ${authorizedKeys}`,
    "PidFile none",
    "StrictModes no",
    "UsePAM no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "MaxStartups 100",
    `SetEnv ${remoteEnv.join(" ")}`,
  ];
  writeFileSync(join(dir, "config"), `${lines.join("\n")}\n`);
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const [file, ...args] = [...prefix, "/usr/sbin/sshd", "-D", "-e", "-f", join(dir, "config")];
  const daemon = await startDaemon(file, args, port);
  return {
    port,
    key,
    knownHosts,
    hostPublicKey,
    home,
    /** Rewrites `authorized_keys`, with options such as `restrict,command="…"`. */
    authorize,
    log: daemon.log,
    /** Lets the same host key be trusted on another port, such as a relay's. */
    trustPort: (other) => writeFileSync(knownHosts, `[127.0.0.1]:${other} ${hostPublicKey}\n`, { flag: "a" }),
    target: (root, { user = userInfo().username, via = port } = {}) => `ssh://${user}@127.0.0.1:${via}${root}`,
    async stop() {
      await daemon.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export async function makeKey(path, args = ["-t", "ed25519", "-N", ""]) {
  await execa("ssh-keygen", ["-q", "-C", "", "-f", path, ...args]);
}
