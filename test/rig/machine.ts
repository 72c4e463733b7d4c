import { execa } from "execa";
import { firstOutputOf, PATH } from "./enclosure.ts";

// Debian 13's systemd needs cgroup2 alone at /sys/fs/cgroup, which a machine with both versions has elsewhere.
const inOwnCgroup = `cgroup=$1 disk=$2 tree=$3 && shift 3
mkdir "$cgroup" "$disk" "$disk/changes" "$disk/work" "$disk/root"
mount -t overlay -o "lowerdir=$tree,upperdir=$disk/changes,workdir=$disk/work" none "$disk/root"
echo $$ > "$cgroup/cgroup.procs"
exec unshare --mount sh -c 'mount --bind "$0" /sys/fs/cgroup && exec "$@"' "$(findmnt -nf -t cgroup2 -o TARGET)" "$@"`;

const onTerminal = `script --quiet --return --command "exec bash -ec \${0@Q}" /dev/null`;
// Node gives input through a socket, which a script could not open as /dev/stdin.
const onPipe = 'bash -ec "$0" < <(cat)';

const childOf = async (pid) => (await execa("pgrep", ["--newest", "--parent", pid])).stdout;

/**
 * A container in `enclosure`, whose files are those of `tree` with its changes in memory. It runs the script `prepare`,
 * and then `init` as its first process. `flags` are for systemd-nspawn.
 *
 * Gives a function that runs a Bash script in there, as root in /root. That takes execa's options, and `terminal`.
 */
export async function startMachine(enclosure, { name, tree, flags, prepare, init, env: common }) {
  const disk = `/run/${name}`;
  const alone = ["--register=no", "--keep-unit", "--settings=no", "--link-journal=no", "--resolv-conf=off"];
  const nspawn = ["systemd-nspawn", "--quiet", "--console=pipe", `--machine=${name}`, `--directory=${disk}/root`];
  const first = ["bash", "-ec", `{\n${prepare}\n} >&2\necho ready\nexec ${init}`];
  const container = enclosure.start(
    [
      "sh",
      "-ec",
      inOwnCgroup,
      "sh",
      `${enclosure.cgroup}/${name}`,
      disk,
      tree,
      ...nspawn,
      ...alone,
      ...flags,
      ...first,
    ],
    { reject: false, stdin: "ignore" },
  );
  await firstOutputOf(container);
  const pid = await childOf(await childOf(String(container.pid)));

  return (script, { env, terminal, ...options } = {}) => {
    const shell = terminal ? onTerminal : onPipe;
    return execa("nsenter", [`--target=${pid}`, "--all", "bash", "--norc", "-c", `cd && exec ${shell}`, script], {
      all: true,
      extendEnv: false,
      env: { PATH, HOME: "/root", SHELL: "/bin/bash", TERM: "xterm", ...common, ...env },
      ...(terminal || options.input ? {} : { input: "" }),
      ...options,
    });
  };
}
