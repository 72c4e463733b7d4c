import { chownSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { cache, debianTree } from "./cache.ts";
import { deployUid } from "./namespace.ts";
import { scratch } from "./pawl.ts";
import { startSshd } from "./sshd.ts";
import { writeTree } from "./tree.ts";

const defaultPath = "/usr/local/bin:/usr/bin:/bin";

/**
 * Debian 12 is the machine that runs the tests. For Ubuntu, Debian sid stands in, with its uutils first on PATH:
 * 26.04 keeps GNU's cp, mv and rm, and 26.10 does not.
 */
export const systems = {
  "Debian 11": { suite: "bullseye" },
  "Debian 12": {},
  "Debian 13": { suite: "trixie" },
  "uutils as on Ubuntu 26.04": { suite: "sid", uutils: "26.04" },
  "uutils as on Ubuntu 26.10": { suite: "sid", uutils: "26.10" },
};

export const uutilsSystems = Object.keys(systems).filter((name) => systems[name].uutils);

// The copy of uutils names the chroot's own loader and libraries, so it also runs outside, where they are older.
const linkUutils = `set -e
cd "$1" && mkdir -p uutils/26.04 uutils/26.10 && cp usr/bin/coreutils uutils/
loader=$(chroot . realpath "$(patchelf --print-interpreter uutils/coreutils)")
patchelf --set-interpreter "$DESTINATION$loader" --force-rpath --set-rpath "$DESTINATION$(dirname "$loader")" uutils/coreutils
for tool in $(ls usr/lib/cargo/bin/coreutils); do
  ln -s ../coreutils "uutils/26.04/$tool" && ln -s ../coreutils "uutils/26.10/$tool"
done
rm uutils/26.04/cp uutils/26.04/mv uutils/26.04/rm`;

/** The directory of a Debian suite's chroot. Its name changes with the recipe. */
async function chrootOf(suite, packages = []) {
  const recipe = [
    "--variant=essential",
    `--include=${["openssh-server", "zstd", ...packages]}`,
    ...["doc", "man", "locale"].map((name) => `--dpkgopt=path-exclude=/usr/share/${name}/*`),
    // A release's security archive is emptied when its support ends.
    '--setup-hook=sed -i /security/d "$1/etc/apt/sources.list"',
    `--customize-hook=mkdir "$1${cache}"`,
    ...(suite === "sid" ? ["--include=rust-coreutils", `--customize-hook=${linkUutils}`] : []),
    ...(suite === "bullseye" ? ["--include=dropbear-bin"] : []),
  ];
  return debianTree(suite, recipe);
}

/** `path` with the system's uutils first, if it has any. With it, a local target's script runs on those tools. */
export async function pathOn(name, path = process.env.PATH) {
  const { suite, uutils } = systems[name];
  return uutils ? `${await chrootOf(suite)}/uutils/${uutils}:${path}` : path;
}

const enter = `set -e
root=$1 own=$2 shared=$3 && shift 3
if [ -n "$root" ]; then
  mount --bind "$root" "$root" && mkdir -p "$root$shared" && mount -o remount,bind,ro "$root"
  mount --bind ${cache} "$root${cache}"
  mount -t tmpfs -o mode=755 none "$root/run" && mkdir "$root/run/sshd"
  for dir in /dev /proc "$shared"; do mount --rbind "$dir" "$root$dir"; done
fi
mount --bind "$own/passwd" "$root/etc/passwd"
mount --bind "$own/bin" "$root/usr/local/bin"
exec /usr/sbin/chroot "$root/" sh -c 'cd "$0" 2>/dev/null; exec "$@"' "$PWD" "$@"`;

/**
 * A system for one test, with an ordinary user `deploy`. `prefix` starts a command line that runs the rest in there,
 * as root. Scratch directories have the same paths inside and outside, and `bin` is its /usr/local/bin.
 * `asRoot` and `asDeploy` run a line of Bash there. A chroot also gets `packages`.
 */
export async function makeSystem(name, packages = []) {
  const { suite } = systems[name];
  const root = suite ? await chrootOf(suite, packages) : "";
  const own = writeTree(scratch(), { home: {}, bin: {} });
  const home = join(own, "home");
  chownSync(home, deployUid, deployUid);
  const user = `deploy:*:${deployUid}:${deployUid}::${home}:/bin/bash`;
  writeFileSync(join(own, "passwd"), `${user}\n${readFileSync(`${root}/etc/passwd`)}`);
  const prefix = ["unshare", "--mount", "sh", "-c", enter, "sh", root, own, tmpdir()];
  const path = await pathOn(name, defaultPath);
  const shellOf = (uid) => (command, options) => {
    const become = ["setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];
    const shell = ["env", `PATH=${path}:/usr/sbin`, `HOME=${home}`, "bash", "--norc", "-c", command];
    return execa(prefix[0], [...prefix.slice(1), ...become, ...shell], { cwd: "/", ...options });
  };
  return { prefix, home, bin: join(own, "bin"), path, asRoot: shellOf(0), asDeploy: shellOf(deployUid) };
}

/** The system's own sshd, for one test. Its targets log in as `deploy`. It takes the options of `startSshd`. */
export async function startSystem(name, { env = {}, prefix = [], ...options } = {}) {
  const system = await makeSystem(name);
  const sshd = await startSshd({
    ...options,
    prefix: [...system.prefix, ...prefix],
    env: { HOME: system.home, PATH: system.path, ...env },
  });
  onTestFinished(sshd.stop);
  const target = (root, login) => sshd.target(root, { user: "deploy", ...login });
  const access = ["-F", "/dev/null", "-o", `UserKnownHostsFile=${sshd.knownHosts}`, "-i", sshd.key];
  /** Runs a command over there. */
  const ssh = (command, { user = "deploy", ...options } = {}) =>
    execa("ssh", [...access, target("", { user }), command], options);
  return { ...sshd, ...system, target, ssh };
}

/** A PATH for pawl, on which `ssh` is the client of one of the Debian systems. */
export async function pathWithSshOf(name) {
  const { prefix } = await makeSystem(name);
  const words = prefix.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const bin = writeTree(scratch(), { ssh: { executable: `#!/bin/sh\nexec ${words} /usr/bin/ssh "$@"\n` } });
  return `${bin}:${process.env.PATH}`;
}
