import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Reader } from "./read.ts";
import { remembered } from "./remember.ts";
import type { File, Tree } from "./walk.ts";

/** Linux follows no more in one path. */
const maxLinks: number = 40;

/** A link, or a directory with links below it. */
interface Entry {
  target?: string;
  below: Map<string, Entry>;
}

/** Finds paths in a build as the server will: through its links, and without what was excluded. */
export class Lookup {
  private readonly top: Entry = { below: new Map() };

  constructor(private readonly tree: Tree) {
    for (const { path, target } of tree.links) path.split("/").reduce(entryIn, this.top).target = target;
  }

  /** The same place by a path with no link in it, whether or not anything is there. Undefined for a loop. */
  realPath(path: string): string | undefined {
    const ahead = path.split("/").reverse();
    const way: { name: string; entry: Entry | undefined }[] = [];
    let followed = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      if (name === "" || name === ".") continue;
      const last = way.at(-1);
      const entry = (last ? last.entry : this.top)?.below.get(name);
      if (name === ".." && last && last.name !== "..") way.pop();
      else if (entry?.target === undefined) way.push({ name, entry });
      else if (++followed > maxLinks) return undefined;
      else for (const step of entry.target.split("/").reverse()) ahead.push(step);
    }
    return way.map(({ name }): string => name).join("/") || ".";
  }

  file(path: string): File | undefined {
    const real = this.realPath(path);
    return this.tree.files.find((file: File): boolean => file.path === real);
  }

  /** A file's text, in UTF-8 or in what its byte order mark says. */
  text(path: string): string | undefined {
    const file = this.file(path);
    return file && legacyHookDecode(new Reader(this.tree).whole(file), "utf-8");
  }
}

export const lookupIn: (build: Tree) => Lookup = remembered((build: Tree): Lookup => new Lookup(build));

function entryIn({ below }: Entry, name: string): Entry {
  const entry = below.get(name) ?? { below: new Map() };
  below.set(name, entry);
  return entry;
}

/** The directories above a path, from "." down. It leaves out those that are `known`, and all above them. */
export function parentsOf(path: string, known: ReadonlySet<string> = new Set()): string[] {
  const parents: string[] = [];
  for (let end = path.length; end > 0; ) {
    end = path.lastIndexOf("/", end - 1);
    const parent = end > 0 ? path.slice(0, end) : ".";
    if (known.has(parent)) break;
    parents.push(parent);
  }
  return parents.reverse();
}

/** The directories above any of the paths, each after its own parent. */
export function parentsOfAll(paths: readonly string[]): Set<string> {
  const all = new Set<string>();
  for (const path of paths) for (const parent of parentsOf(path, all)) all.add(parent);
  return all;
}
