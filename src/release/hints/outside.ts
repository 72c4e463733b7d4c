import { posix } from "node:path";
import type { OutsideFile } from "../hints.ts";
import { lookupIn } from "../lookup.ts";
import { hasPrivateName } from "../private.ts";
import type { File, Tree } from "../walk.ts";
import { longest, program, unserved } from "./paths.ts";

const most = { bytes: 50e3, inDirectory: 2, searched: 20 } as const;
/** An owner may serve these from beside the web root on purpose. */
const forBrowsers: RegExp = /\.(html?|css|png|jpe?g|gif|webp|avif|svg|ico|woff2?|[ot]tf|pdf)$/i;

/** A few files outside the web root that are harmless to ask for, and whose content no public file has. */
export function pickOutsideFiles(build: Tree, webRoot: string, shared: readonly string[]): OutsideFile[] {
  if (webRoot === ".") return [];
  const isInside = ({ path }: File): boolean => path.startsWith(`${webRoot}/`);
  const inside = build.files.filter(isInside);
  const publicHashes = new Set(inside.map(({ hash }: File): string => hash));
  // In front of a site with programs, the web server would run one more, and not send it.
  const runsPrograms = inside.some(({ path }: File): boolean => program.test(path));
  const candidates = build.files.filter(
    ({ path, size, hash }: File): boolean =>
      size > 0 &&
      size <= most.bytes &&
      path.length <= longest &&
      !publicHashes.has(hash) &&
      !hasPrivateName(path) &&
      !(runsPrograms && program.test(path)),
  );
  const above = [...new Set([".", posix.dirname(webRoot)])];
  const files = above.flatMap((directory: string): File[] => pickBelow(directory, candidates, build, webRoot));
  const settings = above.map((directory: string): string => posix.join(directory, ".env"));
  return [
    ...[...new Set(files)].map(({ path, hash }: File): OutsideFile => ({ path, sha256: hash })),
    ...settings.filter((path: string): boolean => shared.includes(path)).map((path: string): OutsideFile => ({ path })),
  ];
}

function pickBelow(directory: string, candidates: readonly File[], build: Tree, webRoot: string): File[] {
  const prefix = directory === "." ? "" : `${directory}/`;
  const lookup = lookupIn(build);
  // The web root may publish a file by a link.
  const isLinked = ({ path }: File): boolean => lookup.realPath(`${webRoot}/${path.slice(prefix.length)}`) === path;
  const ranked = candidates
    .filter(({ path }: File): boolean => path.startsWith(prefix))
    .map((file: File) => ({ file, place: placeOf(file.path.slice(prefix.length)) }))
    .sort((a, b): number => a.place - b.place || (a.file.path < b.file.path ? -1 : 1));
  const best = ranked.slice(0, most.searched).flatMap(({ file }): File | [] => (isLinked(file) ? [] : file));
  // A program is asked for only if nothing else would tell.
  const plain = best.filter(({ path }: File): boolean => !program.test(path));
  return (plain.length > 0 ? plain : best).slice(0, most.inDirectory);
}

/** Plain files near the top come first, as no block hides them. */
function placeOf(path: string): number {
  const kind = [forBrowsers, unserved, program].findLastIndex((pattern: RegExp): boolean => pattern.test(path));
  return kind * longest + path.split("/").length;
}
