import { Progress } from "../base/progress.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Upload } from "../protocol/server.ts";
import { readPieces } from "../release/read.ts";
import type { File, Tree } from "../release/walk.ts";
import { hasZstd, sendArchive, sendPlain } from "./compress.ts";
import { type Plan, planTransfer } from "./plan.ts";
import { copyRecipe, patchRecipes } from "./recipes.ts";
import type { Signatures } from "./signatures.ts";
import { archiveEnd, fileHeader, header, member, padding } from "./tar.ts";

/** How the signatures that end an upload are stored: after the base's, in their place, or not at all. */
type BlocksMode = "more" | "all" | undefined;

export interface PreparedUpload {
  stream: Upload;
  blocks: BlocksMode;
  /** How many files are new or differ from the base's. */
  changed: number;
}

export function prepareUpload(tree: Tree, signatures: Signatures, survey: Reply): PreparedUpload {
  const plan = planTransfer(tree, survey);
  signatures.setBase(survey.zstd ? survey.blocks : undefined);
  const blocks = (survey.zstd && (signatures.canExtend(plan.changed) ? "more" : "all")) || undefined;
  return {
    stream: streamUpload(tree, plan, signatures, blocks),
    blocks,
    changed: plan.changed.length + plan.copies.length,
  };
}

/** Two archives: the plan, which says what to take from the base, and all that is left to send. Then signatures. */
async function* streamUpload(tree: Tree, plan: Plan, signatures: Signatures, blocks: BlocksMode): Upload {
  const progress = new Progress("Uploading", plan.changed);
  const whole = new Set(plan.changed);
  // Signatures are kept only where the server has zstd.
  const zstd = blocks !== undefined && hasZstd();

  function* planArchive(): Generator<Buffer> {
    yield* member("keep", Buffer.from(plan.keep));
    yield* copyRecipe(plan.copies);
    yield* patchRecipes(tree, plan, signatures, (file: File): void => {
      whole.delete(file);
      progress.advance(file.size);
    });
    yield archiveEnd;
  }

  function* contentArchive(): Generator<Buffer> {
    for (const path of tree.directories) yield header({ type: "Directory", path });
    for (const { path, target } of tree.links) yield header({ type: "SymbolicLink", path, linkpath: target });
    for (const file of whole) {
      yield fileHeader(file);
      for (const piece of readPieces(tree, file)) {
        if (blocks && piece.length === file.size && signatures.files.has(file)) signatures.of(file, piece);
        yield piece;
        progress.advance(piece.length);
      }
      yield padding(file.size);
    }
    yield archiveEnd;
  }

  try {
    yield* sendArchive(planArchive(), zstd);
    yield* sendArchive(contentArchive(), zstd);
    if (blocks) yield* sendPlain(signatures.encode(blocks === "more"));
  } finally {
    progress.end();
  }
}
