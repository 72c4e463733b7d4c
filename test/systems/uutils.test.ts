import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { needRoot, pawlUnder } from "../rig/namespace.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { pathOn } from "../rig/systems.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const uutils = "uutils as on Ubuntu 26.10";
const tools = join(import.meta.dirname, "../../src/server/tools.sh");

test("a publish that retires a release flushes no other disk, and mv walks no tree", async () => {
  const site = await makeSite({ env: { PATH: await pathOn(uutils) } });
  for (const id of [1, 2]) await site.publish(id);
  const trace = join(site.dir, "trace");
  const strace = ["strace", "-f", "--seccomp-bpf", "-Y", "-o", trace, "-e", "trace=sync,getdents64,/^rename"];
  const args = ["publish", site.build({ "index.html": "page" }), "--pipeline-id", 3, "--keep-releases", 2];
  expect(await pawlUnder(strace, args, site.env)).toMatchObject({ outcome: "accepted" });
  const calls = readFileSync(trace, "utf8");
  expect(calls).toMatch(/<mv> rename.*"releases\/1-/);
  expect(calls.match(/<mv> rename.*current"/g)).toHaveLength(1);
  expect(calls).not.toMatch(/<mv> getdents|> sync\(/);
});

test.for(["flush_files file", "flush_directory .", "flush_disks ."])("%s reports an I/O error", async (flush) => {
  const options = { cwd: scratch(), env: { PATH: await pathOn(uutils) }, reject: false };
  const script = ["bash", "-c", `source "$0" && echo text >file && ${flush}`, tools];
  const strace = ["-f", "-o", "/dev/null", "-e", "inject=fsync,fdatasync,syncfs:error=EIO"];
  expect((await execa("env", script, options)).exitCode).toBe(0);
  expect(await execa("strace", [...strace, ...script], options)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Input/output error"),
  });
});

// In a whole publish, the journal's flush would cover for a directory's. Here nothing follows it but the cut.
const switchAndCut = `source "$0"
truncate -s 300M disk && "mkfs.$TYPE" -q disk && mkdir mount && mount -o loop disk mount
mkdir -p mount/.pawl mount/releases/{old,new} && make_link releases/old mount/current && flush_disks mount
for flush in true flush_directory; do
  make_link releases/new mount/.pawl/current && move_into mount mount/.pawl/current && $flush mount
  [[ $(findmnt -n -o SOURCE --mountpoint mount) == /dev/loop* ]]
  xfs_io -x -c shutdown mount
  until umount mount; do ((++tries < 100)); sleep 0.1; done
  mount -o loop disk mount
  readlink mount/current
done`;

test.for(["xfs", "ext4"])("on %s, a switch survives a power cut only with its directory flushed", async (type) => {
  const env = { PATH: `${await pathOn(uutils)}:/usr/sbin`, TYPE: type };
  const { stdout } = await execa("unshare", ["-m", "bash", "-ec", switchAndCut, tools], { cwd: scratch(), env });
  expect(stdout).toBe("releases/old\nreleases/new");
});
