import { Pace } from "../base/pace.ts";
import { readWhole } from "../release/read.ts";
import type { File, Tree } from "../release/walk.ts";
import { type Signature, sign } from "./blocks.ts";

export const maxPatchedBytes: number = 8 * 2 ** 20;
const minPatchedBytes: number = 2048;
// Signatures come down with each survey, so they cover no more than this.
const maxCoveredBytes: number = 2 ** 30;
const textFile: RegExp = /\.(x?html?|[cm]?js|css|json|map|xml|svg|txt|md|php|csv)$/i;

/**
 * The signatures of a build's text files, each made when it is first needed. The server stores them with the release
 * as a list: 6 bytes of a file's hash, its number of blocks in 2, and its signature.
 */
export class Signatures {
  readonly files: Set<File> = new Set();
  /** As strings of bytes, which take far less memory than as many buffers. */
  private readonly made: Map<number, string> = new Map();
  private stored: Buffer = Buffer.alloc(0);
  private readonly storedAt: Map<number, number> = new Map();

  constructor(private readonly tree: Tree) {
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

  /** Takes in the base's list. */
  setBase(stored: Buffer = Buffer.alloc(0)): void {
    this.stored = stored;
    this.storedAt.clear();
    for (let at = 0, end = 0; at + 8 <= stored.length; at = end) {
      end = at + 8 + 8 * stored.readUInt16LE(at + 6);
      if (end <= stored.length) this.storedAt.set(stored.readUIntBE(at, 6), at);
    }
  }

  get hasBase(): boolean {
    return this.storedAt.size > 0;
  }

  ofBase(fileHash: string): Signature | undefined {
    const at = this.storedAt.get(keyOf(fileHash));
    return at === undefined ? undefined : this.stored.subarray(at + 8, at + 8 + 8 * this.stored.readUInt16LE(at + 6));
  }

  /** Pass `content` if the file has just been read. */
  of(file: File, content?: Buffer): Signature {
    const made = this.made.get(keyOf(file.hash));
    const known = made ? Buffer.from(made, "latin1") : this.ofBase(file.hash);
    if (known) return known;
    const signature = sign(content ?? readWhole(this.tree, file));
    this.made.set(keyOf(file.hash), signature.toString("latin1"));
    return signature;
  }

  /** Whether to add to the base's list, which holds until a fifth of it would be of files that are gone. */
  canExtend(changed: readonly File[]): boolean {
    const added = changed.filter((file: File): boolean => this.files.has(file)).length;
    return this.hasBase && this.storedAt.size + added <= 1.25 * this.files.size;
  }

  *encode(onlyNew: boolean): Generator<Buffer> {
    const head = Buffer.alloc(8);
    for (const file of this.files) {
      if (onlyNew && this.storedAt.has(keyOf(file.hash))) continue;
      const signature = this.of(file);
      head.writeUIntBE(keyOf(file.hash), 0, 6);
      head.writeUInt16LE(signature.length / 8, 6);
      yield head;
      yield signature;
    }
  }
}

function keyOf(fileHash: string): number {
  return Number.parseInt(fileHash.slice(0, 12), 16);
}
