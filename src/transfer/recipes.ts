import type { Range, Reader } from "../release/read.ts";
import type { File } from "../release/walk.ts";
import { type Block, blocksOf } from "./blocks.ts";
import type { Copy, Plan } from "./plan.ts";
import type { SignatureList } from "./signature-list.ts";
import { maxPatchedBytes, type Signatures } from "./signatures.ts";
import { padding, type Tar } from "./tar.ts";
import { encodePatch, maxRange, minRange, type Step } from "./zstd-patch.ts";

// A recipe lets the server make part of the release's archive from the base's files, with one process for them all.

/** What one upload makes its patches with. */
export interface PatchTools {
  tar: Tar;
  reader: Reader;
  signatures: Signatures;
  /** The base's signatures. */
  stored: SignatureList;
}

interface Source {
  path: string;
  size: number;
}

/** Where the base has each block, by its id. */
type BlockIndex = Map<number, Omit<Block, "id"> & { source: Source }>;

// Less than this is sent sooner than the server can set up a patch.
const minPatchedTotal: number = 100_000;
// zstd takes a dictionary of at most 32 MiB.
const maxDictionaryBytes: number = 3 * maxPatchedBytes;
// Each dictionary starts with this. If a base's file led, its first bytes could be zstd's mark of a trained one.
const lead: Buffer = Buffer.alloc(8);

/** Renamed files: each one's tar header is a small file of the plan, to be joined with the base's file. */
export function* copyRecipe(copies: readonly Copy[], tar: Tar): Generator<Buffer> {
  if (copies.length === 0) return;
  const pieces: string[] = [];
  let lastSize = 0;
  for (const [index, copy] of [...copies, undefined].entries()) {
    yield* tar.member(
      String(index),
      Buffer.concat(copy ? [padding(lastSize), tar.fileHeader(copy.file)] : [padding(lastSize)]),
    );
    pieces.push(planPiece(String(index)), copy ? `./${copy.source}\0` : "");
    lastSize = copy?.file.size ?? 0;
  }
  yield* tar.member("copies.pieces", Buffer.from(pieces.join("")));
}

/** Edited files that mostly consist of blocks which the base has. Calls `patched` for each. */
export function* patchRecipes(plan: Plan, tools: PatchTools, patched: (file: File) => void): Generator<Buffer> {
  const { signatures, stored } = tools;
  const candidates = plan.changed.filter((file: File): boolean => signatures.files.has(file));
  const bytes = candidates.reduce((sum: number, file: File): number => sum + file.size, 0);
  if (bytes < minPatchedTotal || stored.isEmpty) return;
  const index = indexBlocks(plan.sources, stored);
  // The plan's files up to this number are those of the copies.
  const leadName = String(plan.copies.length + 1);
  yield* tools.tar.member(leadName, lead);
  let patch = new Patch(tools, leadName);
  let count = 0;
  for (const file of candidates) {
    const blocks = blocksOf(signatures.of(file));
    if (blocks.filter(({ id }: Block): boolean => index.has(id)).length < blocks.length / 3) continue;
    patch.add(file, blocks, index);
    patched(file);
    if (!patch.isFull) continue;
    yield* patch.members(count++);
    patch = new Patch(tools, leadName);
  }
  yield* patch.members(count);
}

/** How a recipe names a file of the plan. */
function planPiece(name: string): string {
  return `/dev/fd/5/${name}\0`;
}

function indexBlocks(sources: Plan["sources"], stored: SignatureList): BlockIndex {
  const index: BlockIndex = new Map();
  for (const [hash, path] of sources) {
    const signature = stored.get(hash);
    if (!signature) continue;
    const source: Source = { path, size: 0 };
    for (const block of blocksOf(signature)) {
      source.size += block.length;
      if (block.length >= minRange) index.set(block.id, { offset: block.offset, length: block.length, source });
    }
  }
  return index;
}

class Patch {
  private readonly steps: Step[] = [];
  /** Where each source starts in the dictionary, which is all of them joined. */
  private readonly starts: Map<Source, number> = new Map();
  private dictionaryBytes: number = lead.length;
  /** With the tar headers, which for long paths outweigh the files. It must stay within the frame's window. */
  private outputBytes: number = 0;

  constructor(
    private readonly tools: PatchTools,
    private readonly leadName: string,
  ) {}

  get isFull(): boolean {
    return Math.max(this.dictionaryBytes, this.outputBytes) >= maxPatchedBytes;
  }

  add(file: File, blocks: readonly Block[], index: BlockIndex): void {
    // Neighbouring blocks of one kind become one range: of the dictionary, or of the file itself.
    const ranges: (Range & { isNew: boolean })[] = [];
    for (const { id, offset: own, length } of blocks) {
      const match = index.get(id);
      const start = match?.length === length ? this.place(match.source) : undefined;
      const isNew = !match || start === undefined;
      const offset = isNew ? own : start + match.offset;
      const last = ranges.at(-1);
      const continues = last?.isNew === isNew && last.offset + last.length === offset;
      if (continues && last.length + length <= maxRange) last.length += length;
      else ranges.push({ offset, length, isNew });
    }
    this.push(this.tools.tar.fileHeader(file));
    for (const range of ranges) this.push(range.isNew ? this.tools.reader.range(file, range) : range);
    this.push(padding(file.size));
  }

  *members(name: number): Generator<Buffer> {
    if (this.steps.length === 0) return;
    const pieces = Array.from(this.starts.keys(), ({ path }: Source): string => `./${path}\0`);
    yield* this.tools.tar.member(`${name}.pieces`, Buffer.from(planPiece(this.leadName) + pieces.join("")));
    yield* this.tools.tar.member(`${name}.patch`, encodePatch(this.steps, this.dictionaryBytes));
  }

  private push(step: Step): void {
    this.steps.push(step);
    this.outputBytes += step.length;
  }

  private place(source: Source): number | undefined {
    if (!this.starts.has(source) && this.dictionaryBytes + source.size <= maxDictionaryBytes) {
      this.starts.set(source, this.dictionaryBytes);
      this.dictionaryBytes += source.size;
    }
    return this.starts.get(source);
  }
}
