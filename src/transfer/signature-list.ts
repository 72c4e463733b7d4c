import type { File } from "../release/walk.ts";
import type { Signature } from "./blocks.ts";
import type { Signatures } from "./signatures.ts";

/** The signatures that one server stores with a release: 6 bytes of a file's hash, its number of blocks in 2, and those. */
export class SignatureList {
  private readonly starts: Map<number, number> = new Map();

  constructor(private readonly bytes: Buffer = Buffer.alloc(0)) {
    for (let at = 0; at + 8 <= bytes.length && this.endOf(at) <= bytes.length; at = this.endOf(at)) {
      this.starts.set(bytes.readUIntBE(at, 6), at);
    }
  }

  get isEmpty(): boolean {
    return this.starts.size === 0;
  }

  get(fileHash: string): Signature | undefined {
    const at = this.starts.get(keyOf(fileHash));
    return at === undefined ? undefined : this.bytes.subarray(at + 8, this.endOf(at));
  }

  /** Whether to add to this list, which holds until a fifth of it would be of files that are gone. */
  canExtend(signatures: Signatures, changed: readonly File[]): boolean {
    const added = changed.filter((file: File): boolean => signatures.files.has(file)).length;
    return !this.isEmpty && this.starts.size + added <= 1.25 * signatures.files.size;
  }

  /** The next release's list, or with `onlyNew` what it adds to this one. */
  *encodeNext(signatures: Signatures, onlyNew: boolean): Generator<Buffer> {
    const head = Buffer.alloc(8);
    for (const file of signatures.files) {
      const stored = this.get(file.hash);
      if (stored && onlyNew) continue;
      const signature = stored ?? signatures.of(file);
      head.writeUIntBE(keyOf(file.hash), 0, 6);
      head.writeUInt16LE(signature.length / 8, 6);
      yield head;
      yield signature;
    }
  }

  private endOf(start: number): number {
    return start + 8 + 8 * this.bytes.readUInt16LE(start + 6);
  }
}

function keyOf(fileHash: string): number {
  return Number.parseInt(fileHash.slice(0, 12), 16);
}
