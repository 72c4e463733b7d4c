import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Writes a tree from an object: a path maps to content, `{ executable: content }`, `{ link: target }` or `{}`. */
export function writeTree(dir, tree) {
  mkdirSync(dir, { recursive: true });
  for (const [name, entry] of Object.entries(tree)) {
    const path = join(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof entry === "string" || Buffer.isBuffer(entry)) writeFileSync(path, entry);
    else if ("executable" in entry) {
      writeFileSync(path, entry.executable);
      chmodSync(path, 0o755);
    } else if ("link" in entry) symlinkSync(entry.link, path);
    else mkdirSync(path, { recursive: true });
  }
  return dir;
}

/** The reverse of `writeTree`, with only empty directories listed, and without what pawl adds to the web root. */
export function readTree(dir, prefix = "") {
  const entries = readdirSync(join(dir, prefix)).flatMap((name) => {
    const path = join(dir, prefix, name);
    const stats = lstatSync(path);
    if (/^pawl-[\da-f]{32}\.txt$/.test(name) || name === ".pawl-web") return [];
    if (stats.isSymbolicLink()) return [[prefix + name, { link: readlinkSync(path) }]];
    if (stats.isDirectory()) {
      const inner = Object.entries(readTree(dir, `${prefix}${name}/`));
      return inner.length > 0 ? inner : [[prefix + name, {}]];
    }
    const content = readFileSync(path, "utf8");
    return [[prefix + name, stats.mode & 0o100 ? { executable: content } : content]];
  });
  return Object.fromEntries(entries);
}
