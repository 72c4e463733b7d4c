import { TUNED_RSYNC_FLAGS } from "../../rig/capistrano.ts";
import { KEEP_RELEASES } from "../root.ts";

const SCRIPT = `set -e
ssh=$1 host=$2 build=$3 root=$4 release=$5
shift 5
$ssh "$host" "mkdir -p $root/releases/$release"
rsync -az "$@" -e "$ssh" "$build/" "$host:$root/releases/$release/"
$ssh "$host" "cd $root && ln -sfn releases/$release next && mv -T next current"
$ssh "$host" "cd $root/releases && ls | head -n -${KEEP_RELEASES} | xargs rm -rf"`;

export function usualScript({ root, build, link, sshFlags }, rsyncFlags = []) {
  const release = String(build.pipeline).padStart(14, "0");
  const ssh = ["ssh", ...sshFlags].join(" ");
  return ["sh", "-c", SCRIPT, "deploy", ssh, link.host, build.dir, root, release, ...rsyncFlags];
}

export function tunedRsync(job) {
  return usualScript(job, tunedFlags(job.build));
}

/** rsync's best settings for a build. Where bundles are renamed, it looks for a file of a similar name to start from. */
export function tunedFlags(build) {
  return [...TUNED_RSYNC_FLAGS, ...(build.changes.includes("commit") ? ["--fuzzy", "--fuzzy"] : [])];
}
