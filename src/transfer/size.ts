import type { File, Tree } from "../release/walk.ts";

/** About how much room a release takes on the server: all of it, and what it does not share with its base. */
export interface Size {
  bytes: number;
  entries: number;
  new_bytes: number;
  new_entries: number;
}

const blockBytes: number = 4096;
// The records and lists that the server writes for each entry, and the small files that it needs for any release.
const overhead = { bytesPerEntry: 600, bytes: 128 * 1024, entries: 40 } as const;

export function sizeOf(tree: Tree, added: readonly File[]): Size {
  const others = tree.directories.length + tree.links.length + overhead.entries;
  const entries = tree.files.length + others;
  const fixed = overhead.bytes + tree.directories.length * blockBytes + entries * overhead.bytesPerEntry;
  return {
    bytes: fixed + bytesOnDisk(tree.files),
    entries,
    new_bytes: fixed + bytesOnDisk(added),
    new_entries: added.length + others,
  };
}

function bytesOnDisk(files: readonly File[]): number {
  return files.reduce((sum: number, { size }: File): number => sum + Math.ceil(size / blockBytes) * blockBytes, 0);
}
