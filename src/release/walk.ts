import { lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { isAbsolute } from "node:path";
import { invalid } from "../base/outcome.ts";
import { Pace } from "../base/pace.ts";
import { webDirectory } from "../base/serving.ts";
import { quote } from "../base/text.ts";
import { readLink } from "./links.ts";
import { hasPrivateName, isPrivateDirectory } from "./private.ts";
import { type Refusals, reasonOf, unreadable } from "./refusals.ts";

export const limits = { entries: 1_000_000, bytes: 100e9, pathBytes: 3000 } as const;

export interface File {
  path: string;
  size: number;
  executable: boolean;
  /** Empty until the file has been read. */
  hash: string;
  /** While this stands, the file has not been written to. */
  ctimeMs: number;
}

export interface Link {
  path: string;
  target: string;
}

/** A build directory's content. Paths are relative to `directory`. */
export interface Tree {
  directory: string;
  directories: string[];
  files: File[];
  links: Link[];
}

export interface Filter {
  isExcluded: (path: string) => boolean;
  isAllowed: (path: string) => boolean;
  isShared: (path: string) => boolean;
}

/** Lists a build without reading its files, so that one past the limits is refused quickly. */
export async function walk(given: string, filter: Filter, refusals: Refusals): Promise<Tree> {
  const tree: Tree = { directory: realDirectory(given), directories: [], files: [], links: [] };
  const pace = new Pace();
  let bytes = 0;
  let entries = 0;
  for (let index = -1; index < tree.directories.length; index++) {
    const parent = tree.directories[index];
    const names = namesIn(tree, parent ?? ".");
    if (entries + names.length > limits.entries) throw tooLarge(`${limits.entries.toLocaleString("en")} files`);
    for (const name of names) {
      const path = parent === undefined ? name : `${parent}/${name}`;
      if (filter.isExcluded(path)) continue;
      if (name === webDirectory) refusals.add("reserved", path);
      else if (looksPrivate(tree, path) && !filter.isAllowed(path)) refusePrivate(path, filter, refusals);
      else bytes += addEntry(tree, path, refusals);
      entries++;
      if (bytes > limits.bytes) throw tooLarge(`${limits.bytes / 1e9} GB`);
      if (pace.due()) await pace.rest();
    }
  }
  return tree;
}

export function refusePrivate(path: string, filter: Filter, refusals: Refusals): void {
  refusals.add(filter.isShared(path) ? "private-and-shared" : "private", path);
}

function looksPrivate(tree: Tree, path: string): boolean {
  return hasPrivateName(path) && (isPrivateDirectory(path) || !statOf(tree, path)?.isDirectory());
}

function realDirectory(given: string): string {
  const bad = (problem: string): Error =>
    invalid(
      `The build directory ${quote(given)} ${problem}.\nCheck the path, and in CI that the build job keeps it as an artifact.`,
      "build",
    );
  if (given === "") throw bad("is an empty path");
  try {
    return realpathSync.native(`${given}/.`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT")
      throw bad(isAbsolute(given) ? "does not exist" : `does not exist in ${quote(process.cwd())}`);
    throw bad(code === "ENOTDIR" ? "is not a directory" : `cannot be read: ${reasonOf(error)}`);
  }
}

function namesIn(tree: Tree, path: string): string[] {
  try {
    return readdirSync(`${tree.directory}/${path}`);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Returns the entry's size. */
function addEntry(tree: Tree, path: string, refusals: Refusals): number {
  if (path.length * 3 > limits.pathBytes && Buffer.byteLength(path) > limits.pathBytes) {
    throw invalid(
      `The build's ${quote(path)} has a path longer than ${limits.pathBytes} bytes.\nShorten it, or leave it out with --exclude.`,
    );
  }
  const stats = statOf(tree, path);
  if (stats?.isFile()) {
    const { size, mode, ctimeMs } = stats;
    tree.files.push({ path, size, executable: (mode & 0o100) !== 0, hash: "", ctimeMs });
    return size;
  }
  if (!stats) refusals.add("not-utf8", path);
  else if (stats.isDirectory()) tree.directories.push(path);
  else if (stats.isSymbolicLink()) addLink(tree, path, refusals);
  else refusals.add("special", path);
  return 0;
}

/** Undefined for a name that is not UTF-8: it is read with U+FFFD in it, and then names no file. */
function statOf(tree: Tree, path: string): Stats | undefined {
  try {
    return lstatSync(`${tree.directory}/${path}`, { throwIfNoEntry: !path.includes("\uFFFD") });
  } catch (error) {
    throw unreadable(path, error);
  }
}

function addLink(tree: Tree, path: string, refusals: Refusals): void {
  const link = readLink(tree.directory, path);
  if (link.problem) refusals.add(link.problem, path, link.target);
  else tree.links.push({ path, target: link.target });
}

function tooLarge(limit: string): Error {
  return invalid(`The build is over the limit of ${limit}.\nCheck the path, or keep bulky data in a --shared path.`);
}
