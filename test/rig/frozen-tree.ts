import { isUtf8 } from "node:buffer";
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  lchownSync,
  linkSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

/**
 * A tree as JSON lines, which keep what git would lose: hard links, owners, modes, times, empty directories, and the
 * `room` that is set aside beyond a file's end.
 */
export function freezeTree(dir) {
  const firstNames = new Map();
  const describe = (path, stats) => {
    if (stats.isDirectory()) return {};
    if (stats.isSymbolicLink()) return { link: readlinkSync(join(dir, path)) };
    if (firstNames.has(stats.ino)) return { hardLink: firstNames.get(stats.ino) };
    firstNames.set(stats.ino, path);
    const content = readFileSync(join(dir, path));
    const room = stats.blocks * 512 >= stats.size + stats.blksize ? stats.blocks * 512 : undefined;
    return isUtf8(content) ? { room, text: content.toString() } : { room, base64: content.toString("base64") };
  };
  const entries = walk(dir).map((path) => {
    const stats = lstatSync(join(dir, path));
    const mode = (stats.mode & 0o7777).toString(8);
    return { path, mode, owner: [stats.uid, stats.gid], mtime: stats.mtimeMs / 1000, ...describe(path, stats) };
  });
  return linesOf(entries);
}

/** All is the caller's, and takes no more room than it needs, unless `isExact`. That needs root. */
export function thawTree(lines, dir, { isExact = false } = {}) {
  const entries = entriesOf(lines);
  for (const { path, link, hardLink, text, base64 } of entries) {
    const place = join(dir, path);
    if (link) symlinkSync(link, place);
    else if (hardLink) linkSync(join(dir, hardLink), place);
    else if ((text ?? base64) === undefined) mkdirSync(place);
    else writeFileSync(place, text ?? Buffer.from(base64, "base64"));
  }
  for (const { path, link, owner, room, mode, mtime } of entries) {
    if (isExact) lchownSync(join(dir, path), ...owner);
    if (isExact && room) execFileSync("fallocate", ["--keep-size", `--length=${room}`, join(dir, path)]);
    if (!link) chmodSync(join(dir, path), Number.parseInt(mode, 8));
    lutimesSync(join(dir, path), mtime, mtime);
  }
}

/** The lines that turn one frozen tree into another. */
export function changesBetween(before, after) {
  const [old, now] = [before, after].map(entriesOf);
  const changed = now.filter((entry) => !before.includes(linesOf([entry])));
  const gone = old.filter(({ path }) => !now.some((entry) => entry.path === path));
  return linesOf([...changed, ...gone.map(({ path }) => ({ path, gone: true }))]);
}

export function withChanges(lines, changes) {
  const byPath = new Map(entriesOf(lines + changes).map((entry) => [entry.path.replaceAll("/", "\0"), entry]));
  const inWalkOrder = [...byPath.keys()].sort().map((key) => byPath.get(key));
  return linesOf(inWalkOrder.filter(({ gone }) => !gone));
}

const entriesOf = (lines) => lines.trimEnd().split("\n").map(JSON.parse);
const linesOf = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

function walk(dir, prefix = "") {
  return readdirSync(join(dir, prefix))
    .sort()
    .map((name) => join(prefix, name))
    .flatMap((path) => (lstatSync(join(dir, path)).isDirectory() ? [path, ...walk(dir, path)] : [path]));
}
