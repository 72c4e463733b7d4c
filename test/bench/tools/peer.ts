import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { countReleases, KEEP_RELEASES, liveRelease } from "../root.ts";

/** Makes a tool of a function that gives a peer's deploy command. `shared` puts its ssh calls on one connection. */
export function peer(commandFor, { shared = false } = {}) {
  return (setting) => {
    const { dir, sites } = setting;
    const control = ["-o", `ControlPath=${dir}/%p`];
    const sharing = shared ? [...control, "-o", "ControlMaster=auto", "-o", "ControlPersist=60"] : [];
    // A peer that was opened before may have published just now.
    let lastEnd = Date.now();
    mkdirSync(dir, { recursive: true });
    return {
      async init() {},
      async publish(link) {
        const command = await commandFor({ ...setting, link, sshFlags: [...link.flags, ...sharing] });
        // Capistrano and Shipit name a release after the current second.
        if (setting.namesBySecond) await sleep(Math.max(0, Math.ceil(lastEnd / 1000) * 1000 - Date.now()));
        try {
          return await link.time(command);
        } finally {
          lastEnd = Date.now();
          for (const port of link.ports) await closeShared(join(dir, String(port)));
        }
      },
      /** Hard links make the cheapest old releases to delete, which can only flatter the peer. */
      async fill() {
        for (const site of sites) {
          for (let count = countReleases(site); count < KEEP_RELEASES; count++) {
            await execa("cp", ["-al", liveRelease(site), String(count).padStart(14, "0")], { cwd: `${site}/releases` });
          }
        }
      },
    };
  };
}

/** A connection that ended with its container leaves only its socket. */
async function closeShared(socket) {
  if (!existsSync(socket)) return;
  await execa("ssh", ["-F", "none", "-S", socket, "-O", "exit", "127.0.0.1"], { reject: false });
  rmSync(socket, { force: true });
}
