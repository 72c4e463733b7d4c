import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { needRoot } from "../rig/namespace.ts";
import { bundle, scratch } from "../rig/pawl.ts";
import { bundleWithout } from "../rig/script.ts";
import { pathOn, uutilsSystems } from "../rig/systems.ts";

// XFS can be shut down without writing out its log, and unlike ext4 it does not make up for a missing sync.
// The mount exists only in this script's namespace. What survives each cut is copied out.
const mountDisk = `
truncate -s 300M disk && mkfs.xfs -q disk && mkdir mount build && mount -o loop disk mount
export PAWL_TARGET=$PWD/mount/root PAWL_NO_CHECK=true
restart() {
  [[ $(findmnt -n -o SOURCE --mountpoint mount) == /dev/loop* ]]
  xfs_io -x -c shutdown mount 2>/dev/null || [[ -e was-cut ]]
  until umount mount; do ((++tries < 100)); sleep 0.1; done
  mount -o loop disk mount
}`;

const cycles = `${mountDisk}
"$NODE" "$BUNDLE" init --project test --generation 0
sync -f mount
for ((id = 1; id <= CUTS; id++)); do
  printf 'page %s' $id >build/index.html
  echo 'the same in every release' >build/site.css
  "$NODE" "$BUNDLE" publish build --pipeline-id $id --json >$id.json
  restart
  cp -a mount/root $id
  "$NODE" "$BUNDLE" verify --json >$id.verify.json || break
done`;

// Each job prints its outcome. A job with a PLACE loses power when its script gets there.
const previewCycles = `${mountDisk}
cat >cut <<END
set -T; trap '[[ \\$BASH_COMMAND != "\\$PLACE" ]] || { xfs_io -x -c shutdown $PWD/mount; : >$PWD/was-cut; kill -KILL \\$\\$; }' DEBUG
END
job() { "$NODE" "$BUNDLE" "$@" --preview $name --pipeline-id $id 2>&1 | grep -oE '^[a-z-]+:' | tail -n 1; }
show() { cat mount/root/previews/$name/current/index.html 2>/dev/null || echo gone; }
cut_at() { BASH_ENV=$PWD/cut SHLVL=1 PLACE=$place job "$@" >/dev/null; restart; rm was-cut; }
"$NODE" "$BUNDLE" init --previews --project test
echo page >build/index.html
{
  name=whole id=1; job publish build; restart; show; job remove; restart; show; job publish build
  name=early id=5; job remove; restart; job publish build
} >after
for place in write_counter read_back; do
  name=\${place/_/-} id=1
  { cut_at publish build; job publish build; show; id=2; cut_at remove; job remove; show; job publish build; } >$place
  ls -A mount/root/previews/$name/releases >>$place
done`;

/** Runs a script that has a disk of its own. Gives a reader of the files that it leaves. */
async function runOnDisk(script, env, path = process.env.PATH) {
  const cwd = scratch();
  const all = { PATH: `${path}:/usr/sbin`, NODE: process.execPath, BUNDLE: bundle, ...env };
  await execa("unshare", ["-m", "bash", "--norc", "-ec", script], { cwd, env: all, extendEnv: false });
  return (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : "");
}

/** How many of the publishes survived their power cut whole. */
async function countSurvivors(file, cuts, path) {
  const read = await runOnDisk(cycles, { BUNDLE: file, CUTS: String(cuts) }, path);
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

  const cuts = isWide ? 30 : 5;
  test(`loses nothing, ${cuts} times of ${cuts}`, { timeout: 600_000 }, async () => {
    expect(await countSurvivors(bundle, cuts)).toBe(cuts);
  });

  test.for(uutilsSystems)("loses nothing with %s, 5 times of 5", { timeout: 600_000 }, async (name) => {
    expect(await countSurvivors(bundle, 5, await pathOn(name))).toBe(5);
  });

  test("loses the release if the syncs are taken out", async () => {
    expect(await countSurvivors(bundleWithout("syncs"), 5)).toBeLessThan(5);
  });
});

test("a preview's making and removal survive a power cut, and the next job mends one in their midst", async (context) => {
  needRoot(context);
  const read = await runOnDisk(previewCycles);
  const words = (name) => read(name).replaceAll(":", "").trim().split("\n").join(" ");
  expect(words("after")).toBe("accepted page done gone stale-rejected done stale-rejected");
  for (const place of ["write_counter", "read_back"]) {
    expect(words(place), place).toBe("already-live page done gone stale-rejected");
  }
});
