import { existsSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const sshd = await sshdForFile();
const kept = (site) => site.releases().map((name) => Number.parseInt(name, 10) || name);
const keep = (site, id, count) => site.publish(id, undefined, "--keep-releases", count);

test("it keeps five releases by the journal, and no stranger's directory is touched", async () => {
  const site = await makeSite();
  writeTree(site.path("releases"), { "backup/file": "mine", "0-12345678/file": "mine" });
  for (let id = 1; id <= 7; id++) {
    const { release } = await site.publish(id);
    utimesSync(site.path("releases", release), 1e9 - id, 1e9 - id);
  }
  expect(kept(site)).toEqual(["0-12345678", 3, 4, 5, 6, 7, "backup"]);
  expect(readdirSync(site.path(".pawl/meta"))).toHaveLength(5);
  expect(readdirSync(site.path(".pawl/uploads"))).toEqual([]);
});

test("staged releases push nothing out, and the rollback target always stays", async () => {
  const site = await makeSite();
  await keep(site, 1, 1);
  await keep(site, 2, 1);
  await site.rollback(2);
  for (const id of [7, 8, 9])
    await site.run("stage", site.build({ "index.html": "" }), "--pipeline-id", id, "--keep-releases", 2);
  expect(kept(site)).toEqual([1, 2, 7, 8, 9]);
  await keep(site, 3, 1);
  expect(kept(site)).toEqual([1, 3, 7, 8, 9]);
  expect((await site.rollback(3)).live).toMatch(/^1-/);
});

test("a long backlog goes at once", async () => {
  const site = await makeSite();
  for (let id = 11; id <= 24; id++) await keep(site, id, 100);
  await keep(site, 25, 1);
  expect(kept(site)).toEqual([24, 25]);
});

test("the base of an upload in progress stays, and an abandoned upload goes", async () => {
  const site = await makeSite();
  const tree = (id) => ({ "index.html": `page ${id}`, same: "same" });
  await site.publish(1, tree(1));
  writeTree(site.path(".pawl/uploads"), { "abandoned/tree/file": "x" });
  const gate = scratch();
  const tar = `#!/bin/sh\n[ "$1" = -x ] && touch ${gate}/waiting && until [ -e ${gate}/open ]; do sleep 0.05; done\nexec /usr/bin/tar "$@"\n`;
  writeFileSync(join(gate, "tar"), tar, { mode: 0o755 });
  const slow = await makeSite({ root: site.root, init: false, env: { PATH: `${gate}:${process.env.PATH}` } });
  const uploading = slow.publish(9, tree(9), "--keep-releases", 1);
  await until(() => existsSync(join(gate, "waiting")));
  for (const id of [2, 3, 4]) await keep(site, id, 1);
  expect(kept(site)).toEqual([1, 3, 4]);
  writeFileSync(join(gate, "open"), "");
  expect(await uploading).toMatchObject({ outcome: "accepted", transfer: { files_changed: 1 } });
  expect(readTree(site.path("current"))).toEqual(tree(9));
  expect(kept(site)).toEqual([4, 9]);
  expect(readdirSync(site.path(".pawl/uploads"))).toEqual([]);
});

test("races with --keep-releases 1 end with the highest release live and whole", async () => {
  const site = await makeSite({ sshd });
  const tree = (id) => ({ "index.html": `page ${id}`, "same/file": "same", [`renamed-${id}`]: "moves" });
  for (const start of [10, 20, 30]) {
    const ids = [3, 8, 1, 6, 4, 7, 2, 5].map((id) => start + ((id * (start / 5 - 1)) % 8) + 1);
    const results = await Promise.all(ids.map((id) => site.publish(id, tree(id), "--keep-releases", 1)));
    expect(results.filter(({ outcome }) => outcome !== "accepted" && outcome !== "stale-rejected")).toEqual([]);
    expect(readTree(site.path("current"))).toEqual(tree(start + 8));
    expect((await site.run("verify")).outcome).toBe("done");
  }
});

test("a release that the live site lies inside stays", async () => {
  const site = await makeSite();
  const { release } = await site.publish(1, { "index.html": "", "public/index.html": "inner" });
  for (const id of [2, 3]) await site.publish(id);
  rmSync(site.path("current"));
  symlinkSync(`releases/${release}/public`, site.path("current"));
  await site.run("recover", "--keep", "--reason", "test");
  await keep(site, 4, 1);
  expect(kept(site)).not.toContain(2);
  await site.rollback(4);
  expect(site.page()).toBe("inner");
});

test("a release that was staged for the root's former project goes", async () => {
  const site = await makeSite();
  await site.run("stage", site.build({ "index.html": "" }), "--pipeline-id", 9001);
  await site.run("reset", "--expect-generation", 0, "--generation", 7, "--project", "other", "--reason", "moved");
  await site.publish(8);
  expect(kept(site)).toEqual([8]);
});

test("an upload that fails on a disk with room removes nothing", async () => {
  const site = await makeSite();
  for (const id of [1, 2, 3]) await site.publish(id);
  const bin = writeTree(scratch(), { tar: { executable: '#!/bin/sh\n[ "$1" != -x ] && exec /usr/bin/tar "$@"' } });
  site.env.PATH = `${bin}:${process.env.PATH}`;
  expect((await keep(site, 4, 1)).outcome).toBe("failed");
  expect(kept(site)).toEqual([1, 2, 3]);
});
