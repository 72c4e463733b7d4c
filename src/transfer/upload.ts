import { Progress } from "../base/progress.ts";
import { Reader } from "../release/read.ts";
import type { File, Tree } from "../release/walk.ts";
import { type Chunks, hasZstd, sendArchive, sendPlain } from "./compress.ts";
import { arrivingFiles, type Offer, type Plan, planTransfer } from "./plan.ts";
import { copyRecipe, patchRecipes } from "./recipes.ts";
import { SignatureList } from "./signature-list.ts";
import type { Signatures } from "./signatures.ts";
import { type Size, sizeOf } from "./size.ts";
import { archiveEnd, padding, Tar } from "./tar.ts";
import { datedLists } from "./times.ts";

/** How the signatures that end an upload are stored: after the base's, in their place, or not at all. */
type BlocksMode = "more" | "all" | undefined;

export interface PreparedUpload {
  /** Reads the build only as fast as it is consumed, and can be consumed once. */
  stream: Chunks;
  blocks: BlocksMode;
  /** How many files are new or differ from the base's. */
  changed: number;
  size: Size;
}

/** The upload for one of `servers` servers. All may run at once, and share `tree`, `signatures` and `progress`. */
export function prepareUpload(
  tree: Tree,
  signatures: Signatures,
  offer: Offer,
  progress: Progress = new Progress("Uploading"),
  servers: number = 1,
): PreparedUpload {
  const upload = new Upload(tree, signatures, offer, progress);
  const added = arrivingFiles(upload.plan);
  return { stream: upload.stream(servers), blocks: upload.blocks, changed: added.length, size: sizeOf(tree, added) };
}

class Upload {
  readonly plan: Plan;
  readonly blocks: BlocksMode;
  private readonly stored: SignatureList;
  private readonly reader: Reader;
  private readonly tar: Tar = new Tar();
  private readonly patched: Set<File> = new Set();

  constructor(
    private readonly tree: Tree,
    private readonly signatures: Signatures,
    private readonly offer: Offer,
    private readonly progress: Progress,
  ) {
    this.plan = planTransfer(tree, offer);
    this.reader = new Reader(tree);
    // A patch needs zstd on the server, so without it signatures are neither used nor stored.
    this.stored = new SignatureList(offer.zstd ? offer.blocks : undefined);
    if (offer.zstd) this.blocks = this.stored.canExtend(signatures, this.plan.changed) ? "more" : "all";
  }

  /** Two archives: the plan, which says what to take from the base, and all that is left to send. Then signatures. */
  async *stream(servers: number): Chunks {
    const zstd = this.blocks !== undefined && hasZstd();
    this.progress.begin(this.plan.changed);
    try {
      yield* sendArchive(this.planArchive(), zstd, servers);
      yield* sendArchive(this.contentArchive(), zstd, servers);
      if (this.blocks) yield* sendPlain(this.stored.encodeNext(this.signatures, this.blocks === "more"));
    } finally {
      this.progress.end();
    }
  }

  private *planArchive(): Generator<Buffer> {
    const { plan, offer, tar, reader, signatures, stored } = this;
    yield* tar.member("keep", Buffer.from(plan.reuseMarks));
    if (offer.keptTimes) yield* datedLists(arrivingFiles(plan), offer.keptTimes, tar);
    yield* copyRecipe(plan.copies, tar);
    yield* patchRecipes(plan, { tar, reader, signatures, stored }, (file: File): void => {
      this.patched.add(file);
      this.progress.advance(file.size);
    });
    yield archiveEnd;
  }

  private *contentArchive(): Generator<Buffer> {
    const { tree, tar } = this;
    for (const path of tree.directories) yield tar.header({ type: "Directory", path });
    for (const { path, target } of tree.links) yield tar.header({ type: "SymbolicLink", path, linkpath: target });
    for (const file of this.plan.changed) if (!this.patched.has(file)) yield* this.wholeFile(file);
    yield archiveEnd;
  }

  private *wholeFile(file: File): Generator<Buffer> {
    yield this.tar.fileHeader(file);
    const needsSignature = this.blocks && this.signatures.files.has(file);
    for (const piece of this.reader.pieces(file)) {
      if (needsSignature && piece.length === file.size) this.signatures.of(file, piece);
      yield piece;
      this.progress.advance(piece.length);
    }
    yield padding(file.size);
  }
}
