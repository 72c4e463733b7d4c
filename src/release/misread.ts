// Globs and paths that do not fit the build as they were written, and what they may have been meant to say.
import { posix, resolve } from "node:path";
import { log } from "../base/log.ts";
import { invalid, type OutcomeError } from "../base/outcome.ts";
import { listSome, quote } from "../base/text.ts";
import { pageNames } from "./front-page.ts";
import { firstMatch, globMatcher } from "./globs.ts";
import { withoutSlash } from "./layout.ts";
import type { ScanOptions } from "./scan.ts";

/** The paths that a walk came across. It enters no directory that is left out. */
export interface Seen {
  /** The build, as the user named it. */
  directory: string;
  kept: string[];
  excluded: string[];
}

/** The values in a list of any notation: between spaces, commas or semicolons, and with brackets, quotes or comments. */
export function itemsMeant(text: string): string[] {
  const bare = text.replace(/(^|\s)#\s.*|\s#.*/g, "").replace(/^\s*[[(]([^\]]*)[\])]\s*$/, "$1");
  const items = bare.match(/"[^"]*"|'[^']*'|(\\.|\{[^}]*\}|[^\s,;|"'`“”‘’])+/g) ?? [];
  return items.filter((item): boolean => item !== "-").map((item): string => item.replace(/^["']|["']$/g, ""));
}

/** Refuses a glob that misses what another reading of it would match, and names any other that matches nothing. */
export function checkGlobs(seen: Seen, options: ScanOptions): void {
  const { exclude, allow, shared = [], webRoot = "." } = options;
  const built = [...seen.excluded, ...seen.kept];
  for (const glob of exclude) {
    const isUsed = built.some(globMatcher([glob]));
    refuseMisread("--exclude", glob, isUsed, seen.kept, readingsOf(glob, seen, webRoot));
    if (isUsed) continue;
    const inside = glob.startsWith("/") ? undefined : withoutBuildDirectory(glob, seen);
    if (inside) throw misreadGlob("--exclude", glob, "starts with the build directory's name", [`/${inside}`]);
    warnOfUnused("--exclude", glob, "It can only withdraw a file of an earlier release.");
  }
  const isAllowed = globMatcher(allow);
  const notAllowed = allow.length > 0 ? seen.kept.filter((path): boolean => !isAllowed(path)) : [];
  const unbuilt = [...shared, ...pageNames.map((name): string => posix.join(webRoot, name))];
  for (const glob of allow) {
    const isUsed = [...unbuilt, ...built].some(globMatcher([glob]));
    refuseMisread("--allow", glob, isUsed, notAllowed, readingsOf(glob, seen, webRoot));
    // A plain path may name a link of the live release, which is not known here.
    if (!isUsed && /[*?[{]/.test(glob)) warnOfUnused("--allow", glob, "Globs are relative to the build directory.");
  }
}

/** Refuses a shared or writable path that starts with the build directory's name, or lists paths that the build has. */
export function checkPaths(seen: Seen, { shared = [], writable = [] }: ScanOptions): void {
  for (const [flag, paths] of Object.entries({ "--shared": shared, "--writable": writable })) {
    for (const path of paths.map(withoutSlash)) {
      if (isBuilt(path, seen)) continue;
      const words = path.split(/\s+/);
      const inside = withoutBuildDirectory(path, seen);
      const meant = words.some((word): boolean => isBuilt(word, seen)) ? words : inside && [inside];
      if (!meant) continue;
      throw invalid(
        `${flag} ${quote(path)} is not in the build, and seems to mean ${listSome(meant)}.\n` +
          "Give one path for each flag or line, relative to the build directory. If it is right, have the build make its directory.",
      );
    }
  }
}

function refuseMisread(flag: string, glob: string, isUsed: boolean, paths: string[], readings: string[][]): void {
  // With a space in its braces, a glob still matches by its first choice.
  if (isUsed && !/\{[^}]*([^\\],\s|\s,)/.test(glob)) return;
  for (const reading of readings) {
    const missed = reading.map((other): string | undefined => firstMatch(other, paths)).find(Boolean);
    if (missed) throw misreadGlob(flag, glob, `does not match ${quote(missed)}`, reading);
  }
}

function misreadGlob(flag: string, glob: string, problem: string, reading: string[]): OutcomeError {
  return invalid(
    `${flag} ${quote(glob)} ${problem}, and seems to mean ${listSome(reading)}.\n` +
      "Give one glob for each flag or line, relative to the build directory. " +
      "If it is right, start it with / and put a backslash before each space, comma or semicolon.",
  );
}

/** As a list, with Windows' slashes, and as relative to where pawl runs or to the web root. A first slash pins it. */
function readingsOf(glob: string, seen: Seen, webRoot: string): string[][] {
  const items = itemsMeant(glob).map((item): string => item.replace(/\s*,\s*/g, ",").replace(/\\(?=[\w*])/g, "/"));
  const inBuild = items.map((item): string => {
    const inside = withoutBuildDirectory(item, seen);
    return inside ? `/${inside}` : item;
  });
  const inWebRoot = items.map((item): string => (/^[^/]+\/./.test(item) ? posix.join(webRoot, item) : item));
  return [inBuild, items, inWebRoot];
}

/** The rest of a path that starts with the build directory's own, or its end, if the build has nothing of that name. */
function withoutBuildDirectory(path: string, seen: Seen): string | undefined {
  const names = withoutSlash(posix.normalize(seen.directory)).split("/");
  const starts = [resolve(seen.directory), ...names.map((_, index): string => names.slice(index).join("/"))];
  const plain = path.replace(/^\.\//, "");
  const start = starts.find((each): boolean => plain.startsWith(`${each}/`));
  return start && !isBuilt(start, seen) ? plain.slice(start.length + 1) : undefined;
}

function isBuilt(path: string, { kept, excluded }: Seen): boolean {
  return kept.includes(path) || excluded.includes(path);
}

function warnOfUnused(flag: string, glob: string, note: string): void {
  log.warn(`${flag} ${quote(glob)} matches nothing in this build. ${note}`, { event: "unused-glob", flag, glob });
}
