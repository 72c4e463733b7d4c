import { createHash, hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { Pace } from "../base/pace.ts";
import { Progress } from "../base/progress.ts";
import { errorText, quote } from "../base/text.ts";
import { copiesOf, withCopies } from "./copies.ts";
import { globMatcher } from "./globs.ts";
import { digestOf } from "./manifest.ts";
import { checkGlobs, checkPaths, type Seen } from "./misread.ts";
import { SecretSearch } from "./private.ts";
import { pieceBytes, Reader } from "./read.ts";
import { Refusals } from "./refusals.ts";
import { type Filter, refusePrivate, type Tree, walk } from "./walk.ts";

export interface ScanOptions {
  exclude: readonly string[];
  allow: readonly string[];
  shared?: readonly string[];
  writable?: readonly string[];
  webRoot?: string;
  passport?: string;
  dotenv?: string;
}

export interface Build extends Tree {
  digest: string;
}

/** Reads and hashes a build directory, and refuses one that should not be published. */
export async function scanBuild(directory: string, options: ScanOptions): Promise<Build> {
  try {
    const seen: Seen = { directory, kept: [], excluded: [] };
    const filter = filterOf(seen, options);
    const refusals = new Refusals();
    const tree = await walk(directory, filter, refusals);
    checkGlobs(seen, options);
    checkPaths(seen, options);
    await hashFiles(tree, filter, refusals);
    refuseCopies(tree, filter, refusals);
    refusals.throwIfAny();
    if (tree.files.length === 0) {
      throw invalid(
        `The build ${quote(directory)} has no files, and would wipe the site.\nCheck the path and the job that builds it.`,
      );
    }
    return { ...tree, digest: digestOf(tree) };
  } catch (error) {
    if (error instanceof OutcomeError) throw error;
    throw invalid(`The build cannot be read: ${errorText(error)}.\nCheck the path and its permissions.`);
  }
}

/** It notes in `seen` each path that it is asked about. */
function filterOf(seen: Seen, { exclude, allow, shared = [], passport, dotenv }: ScanOptions): Filter {
  const matcherOf = (globs: readonly string[]): ((path: string) => boolean) =>
    globs.length > 0 ? withCopies(seen.directory, globMatcher(globs)) : (): boolean => false;
  const matchesExclude = matcherOf(exclude);
  // pawl's own files may be written into the build directory, and are never part of the site.
  const own = [passport, dotenv].flatMap((path: string | undefined): string[] =>
    path ? pathsInside(seen.directory, path) : [],
  );
  return {
    isExcluded: (path: string): boolean => {
      const isExcluded = own.includes(path) || matchesExclude(path);
      seen[isExcluded ? "excluded" : "kept"].push(path);
      return isExcluded;
    },
    isAllowed: matcherOf(allow),
    isShared: (path: string): boolean => shared.includes(path) || shared.includes(`${path}/`),
  };
}

/** With its copies, whether or not it is there: a passport is missing for pack, and there for publish. */
function pathsInside(directory: string, file: string): string[] {
  try {
    const path = relative(realpathSync(directory), `${realpathSync(dirname(file))}/${basename(file)}`);
    return [path, ...copiesOf(path)];
  } catch {
    // Whoever opens the missing path says so.
    return [];
  }
}

function refuseCopies(tree: Tree, filter: Filter, refusals: Refusals): void {
  const refused = refusals.privatePaths();
  if (refused.size === 0) return;
  const isPrivate = withCopies(tree.directory, (path: string): boolean => refused.has(path));
  for (const { path } of [...tree.files, ...tree.links]) {
    if (!refused.has(path) && isPrivate(path) && !filter.isAllowed(path)) refusePrivate(path, filter, refusals);
  }
}

async function hashFiles(tree: Tree, filter: Filter, refusals: Refusals): Promise<void> {
  const progress = new Progress("Reading the build");
  const reader = new Reader(tree);
  const pace = new Pace();
  progress.begin(tree.files);
  try {
    for (const file of tree.files) {
      const search = new SecretSearch(file);
      // Most files are one piece, and hashing that in one call is faster.
      const sum = file.size > pieceBytes ? createHash("sha256") : undefined;
      for (const piece of reader.pieces(file)) {
        if (sum) sum.update(piece);
        else file.hash = hash("sha256", piece);
        search.add(piece);
        progress.advance(piece.length);
        if (pace.due()) await pace.rest();
      }
      if (sum) file.hash = sum.digest("hex");
      if (search.found && !filter.isAllowed(file.path)) refusePrivate(file.path, filter, refusals);
    }
  } finally {
    progress.end();
  }
}
