import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseReply } from "../../src/protocol/reply.ts";
import { FrameReader } from "../../src/protocol/wire.ts";
import { digestOf, parseManifest, recordsOf } from "../../src/release/manifest.ts";

const token = "0123456789abcdef".repeat(2);
const seeded = { seed: 1, numRuns: 500 };
const bytes = fc.uint8Array({ maxLength: 60 }).map((array) => Buffer.from(array));
const frameOf = (key, value) => Buffer.concat([Buffer.from(`${token} ${key} ${value.length}\n`), value]);

function readInChunks(stream, size) {
  const reader = new FrameReader(token);
  const frames = [];
  for (let start = 0; start < stream.length; start += size) {
    frames.push(...reader.push(stream.subarray(start, start + size)));
  }
  return { frames, problem: reader.problem };
}

test("frames arrive whole, however they are cut and whatever noise lies between them", () => {
  const value = fc.oneof(bytes, fc.constant(frameOf("end", Buffer.alloc(0))));
  const noise = fc.oneof(bytes, fc.constant(Buffer.from(token.slice(0, 15))));
  const parts = fc.array(fc.tuple(noise, fc.stringMatching(/^[a-z_]{1,12}$/), value));
  const property = fc.property(parts, fc.integer({ min: 1, max: 200 }), (sent, size) => {
    const stream = Buffer.concat(sent.flatMap(([before, key, body]) => [before, frameOf(key, body)]));
    expect(readInChunks(stream, size)).toEqual({ frames: sent.map(([, key, body]) => [key, body]) });
  });
  fc.assert(property, seeded);
});

test("a garbled stream reads the same however it is cut", () => {
  const word = fc.constantFrom(token, `${token} end 0\n`, `${token} live `, " ", "\n", "3", "-1", "9999999999");
  const stream = fc.array(fc.oneof(word.map(Buffer.from), bytes), { maxLength: 20 }).map(Buffer.concat);
  const property = fc.property(stream, fc.integer({ min: 1, max: 50 }), (sent, size) => {
    expect(readInChunks(sent, size)).toEqual(readInChunks(sent, sent.length));
  });
  fc.assert(property, seeded);
});

test("a frame that is too long is refused before it is read", () => {
  expect(readInChunks(Buffer.from(`${token} journal 9999999999\n`), 64).problem).toContain("garbled");
});

test("any frames give a well-typed reply or none", () => {
  const key = fc.constantFrom("outcome", "state", "live", "generation", "project", "passport", "journal", "__proto__");
  const word = fc.constantFrom("done", "settled", "7", "1e400", '{"toString":1}', "null", "1-a\nLD_PRELOAD=x");
  const frames = fc.array(fc.tuple(key, fc.array(fc.oneof(word.map(Buffer.from), bytes), { minLength: 1 })), {
    maxLength: 3,
  });
  let parsed = 0;
  const property = fc.property(frames, (sent) => {
    const reply = parseReply(new Map([["outcome", [Buffer.from("done")]], ...sent]), { command: "publish" });
    if (!reply) return;
    parsed++;
    expect(reply.outcome).toBe("done");
    expect(Number.isSafeInteger(reply.generation ?? 0)).toBe(true);
    // It goes into the dotenv file, and from there into later jobs.
    expect(reply.live ?? "").toMatch(/^[\w.-]*$/);
  });
  fc.assert(property, seeded);
  expect(parsed).toBeGreaterThan(50);
});

test("a manifest reads back as it was written, and hashes to the digest", () => {
  const path = fc.string({ unit: "binary", minLength: 1 }).filter((text) => !text.includes("\0"));
  const file = fc.record({ path, hash: fc.stringMatching(/^[\da-f]{64}$/), executable: fc.boolean() });
  const links = fc.array(fc.record({ path, target: path }));
  const property = fc.property(fc.record({ directories: fc.array(path), links, files: fc.array(file) }), (tree) => {
    const records = [...recordsOf(tree)];
    const lines = records.map((record) => Buffer.from(`${record.hash} ${record.kind}./${record.path}\0`));
    expect([...parseManifest(Buffer.concat(lines))]).toEqual(records);
    expect(digestOf(tree)).toBe(hash("sha256", Buffer.concat(lines.sort(Buffer.compare))));
  });
  fc.assert(property, { ...seeded, numRuns: 100 });
});
