import { Pace } from "../base/pace.ts";
import { Reader } from "../release/read.ts";
import type { File, Tree } from "../release/walk.ts";
import { type Signature, sign } from "./blocks.ts";

export const maxPatchedBytes: number = 8 * 2 ** 20;
const minPatchedBytes: number = 2048;
// Signatures come down with each survey, so they cover no more than this.
const maxCoveredBytes: number = 2 ** 30;
const textFile: RegExp = /\.(x?html?|[cm]?js|css|json|map|xml|svg|txt|md|php|csv)$/i;

/** The signatures of a build's text files. Each is made once, when it is first needed, and serves every upload. */
export class Signatures {
  readonly files: Set<File> = new Set();
  /** By the file's hash, and as strings of bytes, which take far less memory than as many buffers. */
  private readonly made: Map<string, string> = new Map();
  private readonly reader: Reader;

  constructor(tree: Tree) {
    this.reader = new Reader(tree);
    let covered = 0;
    for (const file of tree.files) {
      if (file.size < minPatchedBytes || file.size > maxPatchedBytes || !textFile.test(file.path)) continue;
      covered += file.size;
      if (covered <= maxCoveredBytes) this.files.add(file);
    }
  }

  /** Uses a wait to make signatures that may be needed. */
  async signUntil(event: Promise<unknown>): Promise<void> {
    let hasCome = false;
    void Promise.allSettled([event]).then((): void => {
      hasCome = true;
    });
    const pace = new Pace();
    await pace.rest();
    for (const file of this.files) {
      if (hasCome) return;
      this.of(file);
      if (pace.due()) await pace.rest();
    }
  }

  /** Pass `content` if the file has just been read. */
  of(file: File, content?: Buffer): Signature {
    const made = this.made.get(file.hash);
    if (made) return Buffer.from(made, "latin1");
    const signature = sign(content ?? this.reader.whole(file));
    this.made.set(file.hash, signature.toString("latin1"));
    return signature;
  }
}
