import { createHash } from "node:crypto";
import { linkSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { scanBuild } from "../../src/release/scan.ts";
import { Signatures } from "../../src/transfer/signatures.ts";
import { prepareUpload } from "../../src/transfer/upload.ts";
import { makeSite, scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const noise = (seed, bytes) => createHash("shake256", { outputLength: bytes }).update(String(seed)).digest();
const scan = (tree) => scanBuild(writeTree(scratch(), tree), { exclude: [], allow: [] });
const upload = (build, offer, signatures = new Signatures(build)) =>
  buffer(prepareUpload(build, signatures, offer).stream);

/** What a server that holds `tree` offers. */
async function offerOf(tree) {
  const site = await makeSite();
  const { release } = await site.publish(1, tree);
  const stored = (name) => readFileSync(site.path(".pawl/meta", `${release}.meta`, name));
  return { base: release, manifest: stored("manifest.gz"), blocks: stored("blocks"), zstd: true };
}

test("uploads that run at once, each to its own base, are what each would be alone", async () => {
  const [a, b] = [noise(1, 2.5e6), noise(2, 2.5e6)];
  const offers = [{}, { zstd: true }, await offerOf({ "a.js": a.subarray(9) }), await offerOf({ "old.js": b })];
  const build = await scan({ "a.js": a, "b.js": b, "c.js": noise(3, 9e5) });
  const alone = [];
  for (const offer of offers) alone.push(await upload(build, offer));
  const signatures = new Signatures(build);
  const together = await Promise.all(offers.map((offer) => upload(build, offer, signatures)));
  // Where the chunks are cut depends on timing.
  const content = (bytes) => createHash("sha256").update(unframe(bytes)).digest("hex");
  expect(together.map(content)).toEqual(alone.map(content));
  expect(alone.map(({ length }) => Math.round(length / 1e6))).toEqual([6, 6, 3, 3]);
});

function unframe(bytes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf("\n", at) + 1;
    at = start + (Number(bytes.toString("latin1", at, start)) || 0);
    chunks.push(bytes.subarray(start, at));
  }
  return Buffer.concat(chunks);
}

test.for([false, true])("a server that stops reading stops the reading of the build (zstd: %s)", async (zstd) => {
  const build = await scan({ video: noise(1, 40e6) });
  let read = 0;
  const progress = {
    begin() {},
    end() {},
    advance(bytes) {
      read += bytes;
    },
  };
  const { stream } = prepareUpload(build, new Signatures(build), { zstd }, progress, 50);
  let chunks = 0;
  for await (const _ of stream) {
    if (++chunks < 3) continue;
    await sleep(500);
    break;
  }
  expect(read).toBeGreaterThan(0);
  expect(read).toBeLessThan(8e6);
});

const changes = {
  "gets other content of the same size and time": [
    "changed",
    (path) => {
      const { atime, mtime } = statSync(path);
      writeFileSync(path, "!!!!", { flag: "r+" });
      utimesSync(path, atime, mtime);
    },
  ],
  grows: ["changed", (path) => writeFileSync(path, "!", { flag: "a" })],
  vanishes: ["was removed", rmSync],
};

test.for(Object.keys(changes))("a file that %s after the scan is named, however it is sent", async (name) => {
  const [words, change] = changes[name];
  const text = noise(1, 2e6);
  const patchable = await offerOf({ "a.js": text.subarray(9) });
  for (const [content, offer] of [
    ["small", {}],
    [text, {}],
    [text, { zstd: true }],
    [text, patchable],
  ]) {
    const build = await scan({ "a.js": content });
    await sleep(20);
    change(join(build.directory, "a.js"));
    await expect(upload(build, offer)).rejects.toMatchObject({
      outcome: "invalid",
      message: expect.stringContaining(`The build's "a.js" ${words} while`),
    });
  }
});

test("a new hard link to a file is no change", async () => {
  const build = await scan({ a: "content" });
  const before = await upload(build, {});
  await sleep(20);
  linkSync(join(build.directory, "a"), join(scratch(), "link"));
  expect(await upload(build, {})).toEqual(before);
});
