import { chmodSync, chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startDaemon } from "./daemon.ts";
import { webUid } from "./users.ts";

/** A daemon's own directory, and how to start it there. With `asWeb`, root runs it as the web server's user. */
export function makeHome(name, { asWeb = true } = {}) {
  const dir = mkdtempSync(join(tmpdir(), `pawl-${name}-`));
  chmodSync(dir, 0o755);
  const changesUser = asWeb && process.getuid() === 0;
  if (changesUser) chownSync(dir, webUid, webUid);
  const become = changesUser ? ["setpriv", `--reuid=${webUid}`, `--regid=${webUid}`, "--clear-groups"] : [];
  return {
    dir,
    /** Waits until it listens at `address`, a port or a socket's path. Stopping it removes the directory. */
    async start(command, address) {
      const daemon = await startDaemon("env", ["-C", dir, `HOME=${dir}`, ...become, ...command], address);
      const stop = async () => {
        await daemon.stop();
        rmSync(dir, { recursive: true, force: true });
      };
      return { ...daemon, stop };
    },
  };
}

export function webServerOf(daemon, port) {
  const url = `http://127.0.0.1:${port}`;
  return { ...daemon, port, url, get: async (path = "/") => (await fetch(url + path)).text() };
}
