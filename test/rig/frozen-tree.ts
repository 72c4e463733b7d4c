import { isUtf8 } from "node:buffer";
import {
  chmodSync,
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

/** A tree as JSON lines, which keep what git would lose: hard links, modes, times and empty directories. */
export function freezeTree(dir) {
  const firstNames = new Map();
  const describe = (path, stats) => {
    if (stats.isDirectory()) return {};
    if (stats.isSymbolicLink()) return { link: readlinkSync(join(dir, path)) };
    if (firstNames.has(stats.ino)) return { hardLink: firstNames.get(stats.ino) };
    firstNames.set(stats.ino, path);
    const content = readFileSync(join(dir, path));
    return isUtf8(content) ? { text: content.toString() } : { base64: content.toString("base64") };
  };
  const lines = walk(dir).map((path) => {
    const stats = lstatSync(join(dir, path));
    const mode = (stats.mode & 0o7777).toString(8);
    return `${JSON.stringify({ path, mode, mtime: stats.mtimeMs / 1000, ...describe(path, stats) })}\n`;
  });
  return lines.join("");
}

export function thawTree(lines, dir) {
  const entries = lines.trimEnd().split("\n").map(JSON.parse);
  for (const { path, link, hardLink, text, base64 } of entries) {
    const place = join(dir, path);
    if (link) symlinkSync(link, place);
    else if (hardLink) linkSync(join(dir, hardLink), place);
    else if ((text ?? base64) === undefined) mkdirSync(place);
    else writeFileSync(place, text ?? Buffer.from(base64, "base64"));
  }
  for (const { path, link, mode, mtime } of entries) {
    if (!link) chmodSync(join(dir, path), Number.parseInt(mode, 8));
    lutimesSync(join(dir, path), mtime, mtime);
  }
}

function walk(dir, prefix = "") {
  return readdirSync(join(dir, prefix))
    .sort()
    .map((name) => join(prefix, name))
    .flatMap((path) => (lstatSync(join(dir, path)).isDirectory() ? [path, ...walk(dir, path)] : [path]));
}
