import { isWithin, type LayoutOptions, sharedOf, webRootOf, withoutSlash, writableOf } from "./layout.ts";
import { Lookup, parentsOfAll } from "./lookup.ts";
import type { Link, Tree } from "./walk.ts";

/** A link of the build, with the place where it ends. Both are relative to the release. */
export interface Shortcut {
  path: string;
  end: string;
}

/** How a URL's path can reach what the site writes. */
export interface WaysToWritten {
  /** The shared and writable paths that it can reach. None is inside another. */
  written: string[];
  /** The build's links that lie on the way. */
  shortcuts: Shortcut[];
}

export function findWaysToWritten(build: Tree, options: LayoutOptions): WaysToWritten {
  const all = [...new Set([...sharedOf(options).map(withoutSlash), ...writableOf(options)])];
  const written = all.filter(
    (path: string): boolean => !all.some((other: string): boolean => other !== path && isWithin(path, other)),
  );
  if (written.length === 0) return { written, shortcuts: [] };
  return reachedFrom(webRootOf(options) ?? ".", { written, shortcuts: shortcutsTo(written, build) });
}

/** The links that end in a written path, or in a directory that holds such a path or another of these links. */
function shortcutsTo(written: readonly string[], build: Tree): Shortcut[] {
  const isWritten = (path: string): boolean => written.some((top: string): boolean => isWithin(path, top));
  // The site can replace a link in a written path, so the build does not say where that leads.
  const links = build.links.filter(({ path }: Link): boolean => !isWritten(path));
  const lookup = new Lookup({ ...build, links });
  const all = links.flatMap(({ path }: Link): Shortcut | [] => {
    const end = lookup.realPath(path);
    return end === undefined ? [] : { path, end };
  });
  for (let found: Shortcut[] = []; ; ) {
    const above = parentsOfAll([...written, ...found.map(({ path }: Shortcut): string => path)]);
    const more = all.filter(({ end }: Shortcut): boolean => isWritten(end) || above.has(end));
    if (more.length === found.length) return found;
    found = more;
  }
}

function reachedFrom(webRoot: string, ways: WaysToWritten): WaysToWritten {
  const places = new Set([webRoot]);
  const shortcuts = new Set<Shortcut>();
  // A set's loop also visits what is added meanwhile.
  for (const place of places) {
    for (const shortcut of ways.shortcuts.filter(({ path }: Shortcut): boolean => isWithin(path, place))) {
      shortcuts.add(shortcut);
      places.add(shortcut.end);
    }
  }
  const isReached = (path: string): boolean =>
    [...places].some((place: string): boolean => isWithin(path, place) || isWithin(place, path));
  return { written: ways.written.filter(isReached), shortcuts: [...shortcuts] };
}
