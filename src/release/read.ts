import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { changed, unreadable } from "./refusals.ts";
import type { File, Tree } from "./walk.ts";

export interface Range {
  offset: number;
  length: number;
}

export const pieceBytes: number = 2 ** 20;

/** Reads a build's files through one buffer, so each stream needs a reader of its own. */
export class Reader {
  private readonly buffer: Buffer = Buffer.allocUnsafeSlow(pieceBytes + 1);

  constructor(private readonly tree: Tree) {}

  /** A file's content in pieces. Each is valid only until this reader's next read. */
  *pieces(file: File): Generator<Buffer> {
    const descriptor = this.open(file);
    try {
      let left = file.size;
      do {
        const expected = Math.min(left, pieceBytes);
        // Asking for one byte more than is left shows a file that has grown.
        const count = readSync(descriptor, this.buffer, 0, expected + Number(expected === left), null);
        left -= expected;
        if (count !== expected || (left === 0 && wasEdited(descriptor, file))) throw changed(file.path);
        yield this.buffer.subarray(0, expected);
      } while (left > 0);
    } finally {
      closeSync(descriptor);
    }
  }

  /** The whole of a file of modest size, valid only until this reader's next read. */
  whole(file: File): Buffer {
    if (file.size <= pieceBytes) return [...this.pieces(file)][0] as Buffer;
    return Buffer.concat(Array.from(this.pieces(file), (piece: Buffer): Buffer => Buffer.from(piece)));
  }

  range(file: File, { offset, length }: Range): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    const descriptor = this.open(file);
    try {
      const count = readSync(descriptor, bytes, 0, length, offset);
      if (count !== length || wasEdited(descriptor, file)) throw changed(file.path);
      return bytes;
    } finally {
      closeSync(descriptor);
    }
  }

  private open({ path }: File): number {
    try {
      return openSync(`${this.tree.directory}/${path}`, "r");
    } catch (error) {
      throw unreadable(path, error);
    }
  }
}

/** Whether the content is no longer the one that was hashed. Unnoticed, that would look like damage on the server. */
function wasEdited(descriptor: number, file: File): boolean {
  if (!file.hash) return false;
  const { ctimeMs } = fstatSync(descriptor);
  if (ctimeMs === file.ctimeMs) return false;
  // A new hard link or mode moves that time too, so the content decides.
  if (hashOf(descriptor) !== file.hash) return true;
  file.ctimeMs = ctimeMs;
  return false;
}

function hashOf(descriptor: number): string {
  const sum = createHash("sha256");
  const buffer = Buffer.allocUnsafe(pieceBytes);
  for (let offset = 0; ; ) {
    const count = readSync(descriptor, buffer, 0, pieceBytes, offset);
    if (count === 0) return sum.digest("hex");
    sum.update(buffer.subarray(0, count));
    offset += count;
  }
}
