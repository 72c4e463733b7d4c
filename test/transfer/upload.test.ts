import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { readTree } from "../rig/tree.ts";

const sshd = await sshdForFile();
/** Text that does not compress below three quarters of its size. */
const noise = (seed, bytes) => createHash("shake256", { outputLength: bytes }).update(String(seed)).digest("base64");
const pages = (make) => Object.fromEntries([0, 1, 2, 3].map((page) => make(page, noise(page, 3e6))));
const sent = async (site, id, tree) => {
  const result = await site.publish(id, tree);
  expect(result).toMatchObject({ outcome: "accepted", stderr: expect.not.stringContaining("warning") });
  await execa("diff", ["-r", "-x", "pawl-*.txt", site.build(tree), site.path("current/")]);
  return result.transfer.bytes_sent;
};

test("unchanged, renamed and lightly edited files are not sent again", async () => {
  const site = await makeSite({ sshd });
  expect(
    await sent(
      site,
      1,
      pages((page, body) => [`${page}.html`, body]),
    ),
  ).toBeGreaterThan(12e6);
  expect(
    await sent(
      site,
      2,
      pages((page, body) => [`${page}.html`, body]),
    ),
  ).toBeLessThan(150e3);
  expect(
    await sent(
      site,
      3,
      pages((page, body) => [`moved/${page}.html`, body]),
    ),
  ).toBeLessThan(150e3);
  expect(
    await sent(
      site,
      4,
      pages((page, body) => [`new/${page}.html`, `<head>${body}<foot>`]),
    ),
  ).toBeLessThan(250e3);
});

test("a file that begins like a zstd dictionary is patched", async () => {
  const site = await makeSite();
  const tree = (end) => ({ "a.txt": Buffer.from(`\x37\xa4\x30\xec${noise(1, 1e6)}${end}`, "latin1") });
  await sent(site, 1, tree("old"));
  expect(await sent(site, 2, tree("new"))).toBeLessThan(300e3);
});

test("files whose paths outweigh them are patched", async () => {
  const site = await makeSite();
  const [small, large] = [noise(1, 1530), noise(2, 6.2e6)];
  const deep = `${"d".repeat(245)}/`.repeat(12);
  const many = Array.from({ length: 4000 }, (_, index) => [`${deep}${index}.html`, `${1e4 + index}</head>${small}`]);
  await sent(site, 1, { "small.html": `old</head>${small}`, "large.html": large });
  expect(await sent(site, 2, { ...Object.fromEntries(many), [`${deep}z/z.html`]: `${large}!` })).toBeLessThan(1e6);
});

test("a stale pipeline uploads nothing", async () => {
  const site = await makeSite({ sshd });
  await site.publish(2);
  const stale = await site.publish(1, { "index.html": noise(1, 1e6) });
  expect(stale.outcome).toBe("stale-rejected");
  expect(stale.transfer).toBeUndefined();
  expect(site.journal().at(-1)).toMatchObject({ outcome: "stale-rejected", pipeline_id: 1 });
});

test("without zstd, gzip carries it all", async () => {
  const bin = scratch();
  for (const name of readdirSync("/usr/bin").filter((name) => name !== "zstd"))
    symlinkSync(`/usr/bin/${name}`, join(bin, name));
  const site = await makeSite({ env: { PATH: bin } });
  await sent(site, 1, { "index.html": noise(1, 1e6), old: noise(2, 1e6) });
  expect(await sent(site, 2, { "index.html": `x${noise(1, 1e6)}`, new: noise(2, 1e6) })).toBeLessThan(1.2e6);
});

const edits = {
  "an edit": (path) => writeFileSync(path, "evil!"),
  "an edit that keeps the size and the time": (path) => {
    const { atime, mtime } = statSync(path);
    writeFileSync(path, "evil");
    utimesSync(path, atime, mtime);
  },
  "a removal": (path) => rmSync(path),
  "a link in a file's place": (path) => {
    rmSync(path);
    symlinkSync("/etc/hostname", path);
  },
};

test.each(Object.keys(edits))("%s on the server is found, and never reaches a new release", async (edit) => {
  const site = await makeSite();
  const tree = { "index.html": "front", "style.css": "good" };
  await site.publish(1, tree);
  edits[edit](site.path("current/style.css"));
  expect(await site.run("verify")).toMatchObject({
    outcome: "unverified",
    message: expect.stringContaining("style.css"),
  });
  const next = { ...tree, "copy.css": "good" };
  expect(await site.publish(2, next)).toMatchObject({ outcome: "accepted", transfer: { files_changed: 2 } });
  expect(readTree(site.path("current"))).toEqual(next);
  expect(await site.rollback(2)).toMatchObject({ outcome: "refused", cause: "damaged" });
});

test.each(["manifest", "manifest.gz", "blocks", "listing"])("a garbled %s costs only a larger upload", async (file) => {
  const site = await makeSite();
  const { release } = await site.publish(1, { "index.html": noise(1, 1e5), same: "same" });
  const path = site.path(".pawl/meta", `${release}.meta`, file);
  // For the signatures: the same blocks, at other places.
  const stored = readFileSync(path);
  expect(stored.length).toBeGreaterThan(16);
  writeFileSync(path, Buffer.concat([stored.subarray(0, 8), stored.subarray(16), stored.subarray(8, 16)]));
  const tree = { "index.html": `${noise(1, 1e5)}!`, same: "same" };
  expect((await site.publish(2, tree)).outcome).toBe("accepted");
  expect(readTree(site.path("current"))).toEqual(tree);
});

test("without the base's listing, an edit on the server is still found", async () => {
  const site = await makeSite();
  const tree = { "index.html": "front", "style.css": "good" };
  const { release } = await site.publish(1, tree);
  edits["an edit that keeps the size and the time"](site.path("current/style.css"));
  rmSync(site.path(".pawl/meta", `${release}.meta`, "listing"));
  expect(await site.publish(2, tree)).toMatchObject({ outcome: "accepted", transfer: { files_changed: 1 } });
  expect(readTree(site.path("current"))).toEqual(tree);
});

test.skipIf(process.getuid() !== 0 && !process.env.CI)(
  "a full disk fails with its cause, and leaves nothing (needs root)",
  async () => {
    const disk = scratch();
    const mount = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat';
    const holder = execa("unshare", ["-m", "sh", "-c", mount, disk]);
    await new Promise((resolve) => holder.stdout.once("data", resolve));
    try {
      const bin = scratch();
      writeFileSync(join(bin, "bash"), `#!/bin/sh\nexec nsenter -t ${holder.pid} -m /usr/bin/bash "$@"\n`, {
        mode: 0o755,
      });
      const site = await makeSite({ root: join(disk, "root"), env: { PATH: `${bin}:${process.env.PATH}` } });
      const inside = (path) => `/proc/${holder.pid}/root${site.path(path)}`;
      await site.publish(1);
      const full = await site.publish(2, { "index.html": noise(1, 6e6) });
      expect(full).toMatchObject({
        outcome: "failed",
        exitCode: 1,
        message: expect.stringMatching(/No space left|Wrote only/),
      });
      expect(readFileSync(inside("current/index.html"), "utf8")).toBe("page 1");
      await until(() => readdirSync(inside(".pawl/uploads")).length === 0);
      expect((await site.publish(2)).outcome).toBe("accepted");
    } finally {
      holder.stdin.end();
      await holder;
    }
  },
);
