import { gunzipSync } from "node:zlib";
import { parseManifest } from "../release/manifest.ts";
import type { File, Tree } from "../release/walk.ts";

/** What one server offers to build on. With no `base`, everything is sent. */
export interface Offer {
  /** The name of the release whose files may be reused. */
  base?: string;
  /** Its manifest, gzipped, with at least the start of each hash. */
  manifest?: Buffer;
  /** Its list of signatures. */
  blocks?: Buffer;
  /** The NUL-ended ./paths of its files that may not be reused, or "." for all. */
  unusable?: Buffer;
  /** Whether the server has zstd. */
  zstd?: boolean;
  /** With several servers: the mtimes of its files, and those that all are to have. A file with another is made anew. */
  times?: ReadonlyMap<string, number>;
  keptTimes?: ReadonlyMap<string, number>;
}

export interface Copy {
  file: File;
  /** The base's file with the same content. */
  source: string;
}

/** How each file of a build reaches the new release. Only content decides. */
export interface Plan {
  /** A NUL-ended mark for each record of the base's manifest: "k" for a file that is reused at its path. */
  reuseMarks: string;
  copies: Copy[];
  changed: File[];
  /** The base's undamaged files that the build has replaced or dropped, by the start of their hash. Edits are patches to these. */
  sources: Map<string, string>;
}

export function planTransfer(tree: Tree, offer: Offer): Plan {
  const wanted = new Map<string, File>();
  for (const file of tree.files) wanted.set(file.path, file);
  const unusable = new Set(offer.unusable?.toString().split("\0"));
  const manifest = unusable.has(".") ? Buffer.alloc(0) : baseManifest(offer);
  const executables = new Set<string>();
  const sources = new Map<string, string>();
  const marks: string[] = [];
  // Records of executable bits sort before those of content.
  for (const { hash: sum, kind, path } of parseManifest(manifest)) {
    const hash = startOf(sum);
    if (kind === "x") executables.add(path);
    const isUsable = kind === " " && !(unusable.size > 0 && unusable.has(`./${path}`));
    const file = isUsable ? wanted.get(path) : undefined;
    const isSame = file !== undefined && startOf(file.hash) === hash && file.executable === executables.has(path);
    const isReused = isSame && hasItsTime(path, offer);
    if (isReused) wanted.delete(path);
    else if (isUsable) sources.set(hash, path);
    marks.push(isReused ? "k\0" : "-\0");
  }
  const duplicated = new Map<string, string>();
  const hashes = new Set(Array.from(wanted.values(), (file: File): string => file.hash));
  for (const { hash, path } of tree.files) if (hashes.has(hash) && !wanted.has(path)) duplicated.set(hash, path);
  const plan: Plan = { reuseMarks: marks.join(""), copies: [], changed: [], sources };
  for (const file of wanted.values()) {
    // A link would keep the source's time, which an earlier file at this path may have had too.
    const source = file.size > 0 ? (sources.get(startOf(file.hash)) ?? duplicated.get(file.hash)) : undefined;
    if (source === undefined) plan.changed.push(file);
    else plan.copies.push({ file, source });
  }
  return plan;
}

function hasItsTime(path: string, { times, keptTimes }: Offer): boolean {
  return !keptTimes || (keptTimes.has(path) && keptTimes.get(path) === times?.get(path));
}

/** The files that are sent, or made by a recipe. */
export function arrivingFiles({ changed, copies }: Plan): File[] {
  return changed.concat(copies.map(({ file }): File => file));
}

/** Enough to plan by: a false match fails the server's digest, and then everything is sent. */
function startOf(hash: string): string {
  return hash.slice(0, 12);
}

/** If it is damaged, everything is sent. */
function baseManifest({ base, manifest = Buffer.alloc(0) }: Offer): Buffer {
  try {
    return base ? gunzipSync(manifest, { maxOutputLength: 500 * 2 ** 20 }) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}
