import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { posix, resolve } from "node:path";
import { invalid } from "../base/outcome.ts";
import { Pace } from "../base/pace.ts";
import { errorText, listSome, quote } from "../base/text.ts";
import { hasPrivateName } from "./private.ts";

export const limits = { entries: 1_000_000, bytes: 100e9, pathBytes: 3000 } as const;

export interface File {
  path: string;
  size: number;
  executable: boolean;
  /** Empty until the file has been read. */
  hash: string;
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
}

/** Lists a build without reading its files, so that one past the limits is refused quickly. */
export async function walk(given: string, filter: Filter): Promise<Tree> {
  const tree: Tree = { directory: realDirectory(given), directories: [], files: [], links: [] };
  const secrets: string[] = [];
  const pace = new Pace();
  let bytes = 0;
  let entries = 0;
  for (let index = -1; index < tree.directories.length; index++) {
    const prefix = index < 0 ? "" : `${tree.directories[index]}/`;
    const names = readdirSync(`${tree.directory}/${prefix}`);
    if (entries + names.length > limits.entries) throw tooLarge(`${limits.entries.toLocaleString("en")} files`);
    for (const name of names) {
      const path = prefix + name;
      if (filter.isExcluded(path)) continue;
      if (hasPrivateName(name) && !filter.isAllowed(path)) secrets.push(path);
      else bytes += addEntry(tree, path);
      entries++;
      if (bytes > limits.bytes) throw tooLarge(`${limits.bytes / 1e9} GB`);
      if (pace.due()) await pace.rest();
    }
  }
  refusePrivate(secrets);
  if (tree.files.length === 0) {
    throw invalid(
      `The build ${quote(given)} has no files, and would wipe the site.\nCheck the path and the job that builds it.`,
    );
  }
  return tree;
}

export function refusePrivate(paths: readonly string[]): void {
  if (paths.length === 0) return;
  throw invalid(
    `The build holds what looks private: ${listSome(paths)}.\nLeave it out with --exclude, or publish it on purpose with --allow.`,
  );
}

function realDirectory(given: string): string {
  try {
    if (given === "") throw new Error("the path is empty");
    return realpathSync.native(`${given}/.`);
  } catch (error) {
    throw invalid(
      `The build directory ${quote(given)} cannot be read: ${errorText(error)}.\nCheck the path, and in CI that the build job keeps it as an artifact.`,
    );
  }
}

/** Returns the entry's size. */
function addEntry(tree: Tree, path: string): number {
  const stats: Stats | undefined = lstatSync(`${tree.directory}/${path}`, { throwIfNoEntry: false });
  // A name that is not UTF-8 is read with U+FFFD in it, and then names no file.
  if (!stats) throw unfit(path, "has a name that is not valid UTF-8, or has just been removed");
  if (path.length * 3 > limits.pathBytes && Buffer.byteLength(path) > limits.pathBytes) {
    throw unfit(path, `has a path longer than ${limits.pathBytes} bytes`);
  }
  if (stats.isFile()) {
    tree.files.push({ path, size: stats.size, executable: (stats.mode & 0o100) !== 0, hash: "" });
    return stats.size;
  }
  if (stats.isDirectory()) tree.directories.push(path);
  else if (stats.isSymbolicLink()) tree.links.push({ path, target: linkTarget(tree.directory, path) });
  else throw unfit(path, "is a device, pipe or socket");
  return 0;
}

function linkTarget(directory: string, path: string): string {
  const parent = posix.dirname(path);
  const written = readlinkSync(`${directory}/${path}`);
  if (written.includes("\uFFFD")) throw unfit(path, "is a link whose target is not valid UTF-8");
  // The server takes ".." only at the start, so a target with one further on is given in its direct form.
  const isRoundabout = /(^|\/)\.\.(\/|$)/.test(written.replace(/^(\.\.?(\/|$))+/, ""));
  const from = resolve(directory, parent);
  const target =
    isRoundabout && !written.startsWith("/")
      ? posix.relative(from, realpathSync.native(`${from}/${written}`)) || "."
      : written;
  if (target.startsWith("/") || /^\.\.(\/|$)/.test(posix.join(parent, target))) {
    throw invalid(
      `The build's ${quote(path)} is a link to ${quote(written)}, which is absolute or outside the build.\n` +
        "Make it a relative link inside the build, replace it with a copy (cp -rL), or leave it out with --exclude.",
    );
  }
  return target;
}

function unfit(path: string, problem: string): Error {
  return invalid(`The build's ${quote(path)} ${problem}.\nRename or remove it, or leave it out with --exclude.`);
}

function tooLarge(limit: string): Error {
  return invalid(`The build is over the limit of ${limit}.\nCheck the path, or keep bulky data in a --shared path.`);
}
