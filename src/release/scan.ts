import { createHash, hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { Pace } from "../base/pace.ts";
import { Progress } from "../base/progress.ts";
import { errorText } from "../base/text.ts";
import { globMatcher } from "./globs.ts";
import { digestOf } from "./manifest.ts";
import { holdsPrivateKey } from "./private.ts";
import { pieceBytes, Reader } from "./read.ts";
import { type File, type Filter, refusePrivate, type Tree, walk } from "./walk.ts";

export interface ScanOptions {
  exclude: readonly string[];
  allow: readonly string[];
  passport?: string;
  dotenv?: string;
}

export interface Build extends Tree {
  digest: string;
}

/** Reads and hashes a build directory, and refuses one that should not be published. */
export async function scanBuild(directory: string, options: ScanOptions): Promise<Build> {
  try {
    const filter = filterOf(directory, options);
    const tree = await walk(directory, filter);
    await hashFiles(tree, filter);
    return { ...tree, digest: digestOf(tree) };
  } catch (error) {
    if (error instanceof OutcomeError) throw error;
    throw invalid(`The build cannot be read: ${errorText(error)}.\nCheck the path and its permissions.`);
  }
}

function filterOf(directory: string, { exclude, allow, passport, dotenv }: ScanOptions): Filter {
  const matchesExclude = globMatcher(exclude);
  // pawl's own files may be written into the build directory, and are never part of the site.
  const own = [passport, dotenv].flatMap((path: string | undefined): string[] =>
    path ? pathInside(directory, path) : [],
  );
  return {
    isExcluded: (path: string): boolean => own.includes(path) || matchesExclude(path),
    isAllowed: globMatcher(allow),
  };
}

function pathInside(directory: string, file: string): string[] {
  try {
    return [relative(realpathSync(directory), `${realpathSync(dirname(file))}/${basename(file)}`)];
  } catch {
    // Whoever opens the missing path says so.
    return [];
  }
}

async function hashFiles(tree: Tree, filter: Filter): Promise<void> {
  const progress = new Progress("Reading the build");
  const reader = new Reader(tree);
  progress.begin(tree.files);
  const keys: string[] = [];
  const pace = new Pace();
  for (const file of tree.files) {
    if (file.size > pieceBytes) {
      file.hash = await hashLarge(reader, file, progress, pace);
      continue;
    }
    const content = reader.whole(file);
    file.hash = hash("sha256", content);
    if (holdsPrivateKey(content) && !filter.isAllowed(file.path)) keys.push(file.path);
    progress.advance(file.size);
    if (pace.due()) await pace.rest();
  }
  progress.end();
  refusePrivate(keys);
}

async function hashLarge(reader: Reader, file: File, progress: Progress, pace: Pace): Promise<string> {
  const sum = createHash("sha256");
  for (const piece of reader.pieces(file)) {
    sum.update(piece);
    progress.advance(piece.length);
    if (pace.due()) await pace.rest();
  }
  return sum.digest("hex");
}
