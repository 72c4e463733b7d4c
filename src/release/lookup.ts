import { posix } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Reader } from "./read.ts";
import type { File, Link, Tree } from "./walk.ts";

/** Linux follows no more in one path. */
const maxLinks: number = 40;

/** Finds paths in a build as the server will: through its links, and without what was excluded. */
export class Lookup {
  private readonly targets: Map<string, string>;

  constructor(private readonly tree: Tree) {
    this.targets = new Map(tree.links.map(({ path, target }: Link): [string, string] => [path, target]));
  }

  /** The same place by a path with no link in it, whether or not anything is there. Undefined for a loop. */
  realPath(path: string): string | undefined {
    const names = path.split("/");
    let real = ".";
    for (let followed = 0; names.length > 0; ) {
      const next = posix.join(real, names.shift() ?? "");
      const target = this.targets.get(next);
      if (target === undefined) real = next;
      else if (++followed > maxLinks) return undefined;
      else names.unshift(...target.split("/"));
    }
    return real;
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

/** The directories above a path, from "." down. */
export function parentsOf(path: string): string[] {
  const names = path.split("/");
  return names.map((_, depth: number): string => names.slice(0, depth).join("/") || ".");
}
