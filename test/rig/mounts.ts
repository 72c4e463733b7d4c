import { once } from "node:events";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { scratch } from "./pawl.ts";

// Delayed allocation gives some blocks back at a sync, so it takes a few rounds. The last write must fail.
const useUpBlocks = `cd "$0" && : >probe && for round in 1 2 3; do
  dd if=/dev/zero of=blocks-$round bs=1k; sync -f .
done 2>/dev/null; ! echo >probe`;
const useUpInodes = `cd "$0" && count=$(stat -f -c %d .) && seq -f "inode-$$-%g" "$count" | xargs -r touch && ! touch one-more`;

/** A mount namespace for one test. The machine never sees what is mounted in it. */
export async function privateMounts() {
  const holder = execa("unshare", ["--mount", "sh", "-c", "echo ready; exec cat"]);
  onTestFinished(async () => {
    holder.stdin.end();
    await holder;
  });
  await Promise.race([once(holder.stdout, "data"), holder]);
  const enter = [`--target=${holder.pid}`, "--mount"];
  const run = (script, ...args) => execa("nsenter", [...enter, "sh", "-c", script, ...args]);
  return {
    /** The start of a command line that runs the rest in the namespace. */
    prefix: ["nsenter", ...enter],
    /** Where root can reach a path of the namespace from outside it. */
    view: (path) => `/proc/${holder.pid}/root${path}`,
    bind: (source, path) => run('mount --bind "$0" "$1"', source, path),
    disk: (path, size) => mountDisk(run, path, size),
  };
}

/** Root fills the disk, so the blocks that ext4 reserves for root go too. */
async function mountDisk(run, path, { megabytes = 16, inodes = 512 } = {}) {
  const make = `/usr/sbin/mkfs.ext4 -q -b 1024 -N ${inodes} "$0" ${megabytes}M`;
  await run(`${make} && mkdir -p "$1" && mount -o loop "$0" "$1"`, join(scratch(), "disk"), path);
  const filler = join(path, "lost+found");
  return {
    fillBlocks: () => run(useUpBlocks, filler),
    fillInodes: () => run(useUpInodes, filler),
    free: () => run('rm -f "$0"/* && sync -f "$0"', filler),
  };
}
