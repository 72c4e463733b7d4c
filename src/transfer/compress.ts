import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { type Duplex, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";
import { execa } from "execa";

export type Chunks = AsyncIterable<Buffer | string>;

const batchBytes: number = 2 ** 19;
// Each chunk costs the server a process, so they grow. The first are small, so that the wire starts early.
const [firstChunkBytes, maxChunkBytes] = [2 ** 16, 2 ** 20] as const;

export function hasZstd(): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((directory: string): boolean => {
    try {
      accessSync(join(directory, "zstd"), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** An archive on the wire: its codec's name, then chunks of "length\n" and bytes, then a length of 0. */
export async function* sendArchive(parts: Iterable<Buffer>, zstd: boolean, servers: number): Chunks {
  const batches = batch(parts);
  const first = batches.next().value ?? Buffer.alloc(0);
  if (first.length < batchBytes) {
    // Starting a process would cost more than it saves.
    yield Buffer.concat([Buffer.from("gzip\n"), frame([gzipSync(first, { level: 3 })]), Buffer.from("0\n")]);
    return;
  }
  yield zstd ? "zstd\n" : "gzip\n";
  const compressor: Duplex = zstd
    ? execa("zstd", ["-q", "-3", `--long=${windowLog(servers)}`, "--single-thread"], {
        buffer: false,
        encoding: "buffer",
      }).duplex()
    : createGzip({ level: 3, chunkSize: firstChunkBytes });
  const source = (function* (): Generator<Buffer> {
    yield first;
    yield* batches;
  })();
  // An error on the way in, such as a file that changed, comes out of the loop below.
  const reader = Readable.from(source, { highWaterMark: 2 });
  const reading = pipeline(reader, compressor).catch((): void => {});
  let pending: Buffer[] = [];
  let size = 0;
  let chunkBytes: number = firstChunkBytes;
  try {
    for await (const piece of compressor as AsyncIterable<Uint8Array>) {
      pending.push(Buffer.from(piece.buffer, piece.byteOffset, piece.length));
      size += piece.length;
      if (size < chunkBytes) continue;
      yield frame(pending);
      [pending, size, chunkBytes] = [[], 0, Math.min(chunkBytes * 1.25, maxChunkBytes)];
    }
  } catch (error) {
    await reading;
    throw reader.errored ?? error;
  }
  if (size > 0) yield frame(pending);
  yield "0\n";
}

/** Each upload's zstd holds its window in memory: 32 MiB, or less where all of them would pass 256 MiB. */
function windowLog(servers: number): number {
  return Math.min(25, 28 - Math.ceil(Math.log2(servers)));
}

/** The same chunks, for bytes that do not compress. */
export function* sendPlain(parts: Iterable<Buffer>): Generator<Buffer | string> {
  for (const bytes of batch(parts)) yield frame([bytes]);
  yield "0\n";
}

/** Copies small and short-lived buffers into large ones. */
function* batch(parts: Iterable<Buffer>): Generator<Buffer, undefined> {
  let buffer = Buffer.allocUnsafe(batchBytes);
  let used = 0;
  for (const part of parts) {
    for (let start = 0; start < part.length; ) {
      const copied = part.copy(buffer, used, start);
      start += copied;
      used += copied;
      if (used < batchBytes) continue;
      yield buffer;
      [buffer, used] = [Buffer.allocUnsafe(batchBytes), 0];
    }
  }
  if (used > 0) yield buffer.subarray(0, used);
}

function frame(pieces: readonly Buffer[]): Buffer {
  const length = pieces.reduce((sum: number, piece: Buffer): number => sum + piece.length, 0);
  return Buffer.concat([Buffer.from(`${length}\n`), ...pieces]);
}
