import { closeSync, openSync, readSync } from "node:fs";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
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
    const descriptor = openSync(`${this.tree.directory}/${file.path}`, "r");
    try {
      let left = file.size;
      do {
        const expected = Math.min(left, pieceBytes);
        // Asking for one byte more than is left shows a file that has grown.
        if (readSync(descriptor, this.buffer, 0, expected + Number(expected === left), null) !== expected)
          throw changed(file);
        left -= expected;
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
    const descriptor = openSync(`${this.tree.directory}/${file.path}`, "r");
    try {
      if (readSync(descriptor, bytes, 0, length, offset) !== length) throw changed(file);
      return bytes;
    } finally {
      closeSync(descriptor);
    }
  }
}

function changed({ path }: File): Error {
  return invalid(`The build's ${quote(path)} changed while it was being read.\nLet the build finish first.`);
}
