import assert from "node:assert/strict";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { until } from "../rig/daemon.ts";

export const KEEP_RELEASES = 5;

/** The link is read and not followed: Capistrano's is absolute, and may resolve only in its server's own mounts. */
export function liveRelease(root) {
  const current = join(root, "current");
  return lstatSync(current, { throwIfNoEntry: false }) ? basename(readlinkSync(current)) : undefined;
}

export function countReleases(root) {
  const releases = join(root, "releases");
  return existsSync(releases) ? readdirSync(releases).length : 0;
}

/** Waits for pawl's background work and writes out dirty pages, so that the next command pays for neither. */
export async function settle(root) {
  await until(() => !hasProcessIn(root), `the processes in ${root} to end`);
  await execa("sync", ["--file-system", "/var/tmp"]);
}

/**
 * Runs `publish` on a quiet disk, and fails unless it left a new release live that equals the build. `sites` are the
 * directories that hold `current`, if that is not the root itself.
 */
export async function checkedPublish({ root, sites = [root] }, build, publish) {
  const previous = sites.map(liveRelease);
  await settle(root);
  const figures = await publish();
  await settle(root);
  for (const [index, site] of sites.entries()) {
    assert.notEqual(liveRelease(site), previous[index], `${site} did not switch`);
    assert.ok(countReleases(site) <= KEEP_RELEASES, `${site} kept too many releases`);
    const markers = ["--exclude=REVISION", "--exclude=pawl-*.txt", "--exclude=.pawl-web"];
    const live = join(site, "releases", liveRelease(site));
    await execa("diff", ["--recursive", "--brief", "--no-dereference", ...markers, build.dir, live]);
  }
  return figures;
}

/** Whether any process works in the root, or has a path in it among its arguments. */
function hasProcessIn(root) {
  return readdirSync("/proc").some((pid) => {
    try {
      const paths = [readlinkSync(`/proc/${pid}/cwd`), ...readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")];
      return paths.some((path) => `${path}/`.startsWith(`${root}/`));
    } catch {
      // It has ended, is another user's, or is no process at all.
      return false;
    }
  });
}

export async function remove(path) {
  await execa("rm", ["-rf", path]);
}
