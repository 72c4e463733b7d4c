import { once } from "node:events";
import { chmodSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin";

// The first process of the namespaces waits for its input to close, as it also does when the test is killed. The
// kernel then ends every process in there, and their mounts and links go with them.
const firstProcess = `read -r pid _ < /proc/self/stat
mount -t proc none /proc && mount -t tmpfs -o mode=755 none /run && ip link set lo up
echo "$pid $CGROUP"
cat`;

const encloseAndClear = `export CGROUP=$(findmnt -nf -t cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/\${1##*/}
mkdir "$CGROUP" && unshare --net --pid --fork --mount --propagation slave bash -ec "$0"
find "$CGROUP" -type d -delete
rm -rf "$1"`;

/** Gives the first output of a process that goes on running, or throws what it said if it ends first. */
export async function firstOutputOf(child) {
  const ended = child.then(({ stderr }) => Promise.reject(new Error(`It ended at its start: ${stderr}`)));
  return String(await Promise.race([once(child.stdout, "data"), ended])).trim();
}

/**
 * Namespaces for processes, mounts and a network with no way out, with a `cgroup` and a directory `dir`. `start` runs
 * a program of this machine in there. All is gone after `stop`, or once the process of the test has ended in any way.
 */
export async function startEnclosure() {
  const dir = mkdtempSync(join(tmpdir(), "pawl-network-"));
  chmodSync(dir, 0o755);
  // Detached, so that a signal to the test's process group leaves it to clear up.
  const keeper = execa("sh", ["-c", encloseAndClear, firstProcess, dir], { detached: true, reject: false });
  const [pid, cgroup] = (await firstOutputOf(keeper)).split(" ");
  const start = (command, { env, ...options } = {}) =>
    execa("nsenter", [`--target=${pid}`, "--net", "--pid", "--mount", ...command], {
      extendEnv: false,
      env: { PATH: `${process.env.PATH}:${PATH}`, ...env },
      ...options,
    });
  async function stop() {
    keeper.stdin.end();
    await keeper;
  }
  return { dir, pid, cgroup, start, stop };
}
