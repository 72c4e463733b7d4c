import { posix } from "node:path";
import { chunk } from "../../base/serving.ts";
import { lookupIn } from "../lookup.ts";
import type { Tree } from "../walk.ts";
import { pathsBelow, unserved } from "./paths.ts";

const most: number = 10;

/** A few chunks that a tab may still want after the next switch. Those that the front page loads come first. */
export function pickChunks(build: Tree, webRoot: string): string[] {
  const lookup = lookupIn(build);
  const page = lookup.text(posix.join(webRoot, "index.html"));
  // With no front page here, an app serves the files, at paths of its own.
  if (page === undefined && !lookup.file(posix.join(webRoot, "index.php"))) return [];
  const hashed = new RegExp(chunk);
  const names = new Set(page?.match(/[\w.~@-]+/g));
  const all = pathsBelow(build, webRoot).filter(
    (path: string): boolean => hashed.test(`/${path}`) && !unserved.test(path),
  );
  // Scripts change with most releases, and fonts with hardly any.
  const placeOf = (path: string): number => (names.has(posix.basename(path)) ? 0 : 2) + (path.endsWith("js") ? 0 : 1);
  return all
    .sort()
    .sort((a: string, b: string): number => placeOf(a) - placeOf(b))
    .slice(0, most);
}
