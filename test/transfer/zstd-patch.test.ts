import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodePatch, maxRange, minRange } from "../../src/transfer/zstd-patch.ts";
import { scratch } from "../rig/pawl.ts";

const noise = (seed, bytes) => createHash("shake256", { outputLength: bytes }).update(String(seed)).digest();

function expectZstdToApply(steps, dictionary, path) {
  writeFileSync(path, dictionary);
  const input = encodePatch(steps, dictionary.length);
  const { stdout } = execaSync("zstd", ["-dcq", "-D", path], { input, encoding: "buffer", stripFinalNewline: false });
  const wanted = steps.map((step) =>
    Buffer.isBuffer(step) ? step : dictionary.subarray(step.offset, step.offset + step.length),
  );
  expect(Buffer.concat(wanted).equals(stdout)).toBe(true);
}

// The format's codes change at each power of two, plus three.
const edges = [8, 9, 10, 11, 12, 13, 14, 15, 16].flatMap((bits) => [2 ** bits + 2, 2 ** bits + 3]);
const length = fc.oneof(fc.constantFrom(minRange, maxRange, ...edges), fc.integer({ min: minRange, max: maxRange }));
const step = fc.oneof(
  fc.record({ bytes: fc.oneof(fc.constantFrom(0, 1, maxRange), fc.nat(2000)) }),
  fc.record({ length, permille: fc.oneof(fc.constantFrom(0, 1000), fc.nat(1000)) }),
);

test("zstd makes of a patch exactly what its steps say", () => {
  const path = join(scratch(), "dictionary");
  const source = noise("dictionary", 2 ** 20);
  const size = fc.oneof(length, fc.integer({ min: minRange, max: source.length }));
  const property = fc.property(size, fc.array(step, { maxLength: 30, size: "max" }), (bytes, drawn) => {
    const steps = drawn.map((each, index) => {
      if ("bytes" in each) return noise(index, each.bytes + 1).subarray(1);
      const length = Math.min(each.length, bytes);
      return { length, offset: Math.floor(((bytes - length) * each.permille) / 1000) };
    });
    expectZstdToApply(steps, source.subarray(0, bytes), path);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("the start of the largest dictionary is in reach at the end of the longest patch", () => {
  const steps = Array.from({ length: 17 * 8 }, (_, index) => ({ offset: 136 - index, length: maxRange }));
  expectZstdToApply(steps, noise(1, 24 * 2 ** 20), join(scratch(), "dictionary"));
});
