import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { bundle, scratch } from "../rig/pawl.ts";
import { bundleWithout } from "../rig/script.ts";
import { pathOn, uutilsSystems } from "../rig/systems.ts";

// XFS can be shut down without writing out its log, and unlike ext4 it does not make up for a missing sync.
// The mount exists only in this script's namespace. What survives each cut is copied out.
const cycles = `
truncate -s 300M disk && mkfs.xfs -q disk && mkdir mount build && mount -o loop disk mount
export PAWL_TARGET=$PWD/mount/root PAWL_NO_CHECK=true
"$NODE" "$BUNDLE" init --project test --generation 0
sync -f mount
for ((id = 1; id <= CUTS; id++)); do
  printf 'page %s' $id >build/index.html
  echo 'the same in every release' >build/site.css
  "$NODE" "$BUNDLE" publish build --pipeline-id $id --json >$id.json
  [[ $(findmnt -n -o SOURCE --mountpoint mount) == /dev/loop* ]]
  xfs_io -x -c shutdown mount
  until umount mount; do ((++tries < 100)); sleep 0.1; done
  mount -o loop disk mount
  cp -a mount/root $id
  "$NODE" "$BUNDLE" verify --json >$id.verify.json || break
done`;

/** How many of the publishes survived their power cut whole. */
async function countSurvivors(file, cuts, path = process.env.PATH) {
  const cwd = scratch();
  const env = { PATH: `${path}:/usr/sbin`, NODE: process.execPath, BUNDLE: file, CUTS: String(cuts) };
  await execa("unshare", ["-m", "bash", "--norc", "-ec", cycles], { cwd, env, extendEnv: false });
  const read = (path) => (existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), "utf8") : "");
  expect(JSON.parse(read("1.json")).outcome).toBe("accepted");
  const survived = (id) =>
    read(`${id}/current/index.html`) === `page ${id}` &&
    read(`${id}/max-generation`) === `${id}\n` &&
    read(`${id}/journal.jsonl`).split('"outcome":"accepted"').length === id + 1 &&
    JSON.parse(read(`${id}.verify.json`)).outcome === "done";
  return Array.from({ length: cuts }, (_, index) => index + 1).filter(survived).length;
}

describe("a power cut after accepted", () => {
  beforeEach(({ skip }) => needRoot({ skip }));

  test("loses nothing, 30 times of 30", { timeout: 600_000 }, async () => {
    expect(await countSurvivors(bundle, 30)).toBe(30);
  });

  test.for(uutilsSystems)("loses nothing with %s, 5 times of 5", { timeout: 600_000 }, async (name) => {
    expect(await countSurvivors(bundle, 5, await pathOn(name))).toBe(5);
  });

  test("loses the release if the syncs are taken out", async () => {
    expect(await countSurvivors(bundleWithout("syncs"), 5)).toBeLessThan(5);
  });
});
