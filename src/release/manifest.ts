import { createHash } from "node:crypto";
import type { Tree } from "./walk.ts";

/** One record: a file's content (" "), its executable bit ("x"), a directory ("d") or a link ("l"). */
export interface ManifestRecord {
  hash: string;
  kind: string;
  /** For a link, its path, "//" and its target. */
  path: string;
}

const noHash: string = "-".repeat(64);

export function* recordsOf(tree: Tree): Generator<ManifestRecord> {
  for (const path of tree.directories) yield { hash: noHash, kind: "d", path };
  for (const { path, target } of tree.links) yield { hash: noHash, kind: "l", path: `${path}//${target}` };
  for (const { path, hash, executable } of tree.files) {
    yield { hash, kind: " ", path };
    if (executable) yield { hash: noHash, kind: "x", path };
  }
}

/** The SHA-256 of the manifest: NUL-ended records in byte order, as the server also writes them. */
export function digestOf(tree: Tree): string {
  const lines = Array.from(recordsOf(tree), ({ hash, kind, path }: ManifestRecord): string =>
    [hash, " ", kind, "./", asBytes(path), "\0"].join(""),
  ).sort();
  const sum = createHash("sha256");
  for (let start = 0; start < lines.length; start += 1000)
    sum.update(lines.slice(start, start + 1000).join(""), "latin1");
  return sum.digest("hex");
}

/** The hashes may have been cut short. */
export function* parseManifest(manifest: Buffer): Generator<ManifestRecord> {
  const text = manifest.toString();
  for (let start = 0, end = text.indexOf("\0"); end !== -1; start = end + 1, end = text.indexOf("\0", start)) {
    const record = text.slice(start, end);
    const space = record.indexOf(" ");
    yield { hash: record.slice(0, space), kind: record.charAt(space + 1), path: record.slice(space + 4) };
  }
}

/** One character for each byte, so that strings sort as the bytes do. */
function asBytes(text: string): string {
  return /^[ -~]*$/.test(text) ? text : Buffer.from(text).toString("latin1");
}
