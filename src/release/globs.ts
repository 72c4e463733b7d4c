import type Picomatch from "picomatch";
import { invalid } from "../base/outcome.ts";
import { loadedLater } from "../base/serving.ts";
import { quote, shellWord } from "../base/text.ts";
import { copyEnding, copyGlob } from "./copies.ts";

/** PCRE refuses a pattern that compiles to more than 64 KiB. */
const maxPatternLength: number = 8000;

/** As in .gitignore, a glob without a slash matches at any depth, and one that matches a directory matches all in it. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const regex = globs.length > 0 ? new RegExp(globs.map((glob): string => compile(glob)).join("|"), "s") : undefined;
  return (path: string): boolean => regex?.test(path) ?? false;
}

/** The first of the paths that a glob matches. One that is malformed matches none. */
export function firstMatch(glob: string, paths: readonly string[]): string | undefined {
  try {
    return paths.find(globMatcher([glob]));
  } catch {
    return undefined;
  }
}

/** Patterns for grep -P, which match the scripts, styles, fonts and wasm files that the globs do, and their copies. */
export function withdrawalPatterns(globs: readonly string[]): string[] {
  return patternsForGrep(globs, `(?=.*${loadedLater.replace(/\$$/, "")}(?:${copyEnding})?$)`, [copyGlob]);
}

/** Patterns for grep -P, which match the paths that the globs do and that meet the condition. */
export function patternsForGrep(globs: readonly string[], condition: string = "", endings: string[] = []): string[] {
  const groups: string[] = [];
  for (const source of globs.map((glob): string => forPcre(compile(glob, endings)))) {
    const joined = `${groups.at(-1)}|${source}`;
    if (groups.length > 0 && joined.length <= maxPatternLength) groups[groups.length - 1] = joined;
    else groups.push(source);
  }
  return groups.map((group: string): string => `(?s)^${condition}(?:${group})`);
}

/** On one line, and without the escaped letters that are plain to JavaScript and special to PCRE. */
function forPcre(source: string): string {
  return source.replace(/\\.|\n/gs, (match: string): string => {
    if (match.endsWith("\n")) return "\\n";
    return /[^\W\dbBdDfnrsStwWx]/.test(match) ? match.slice(1) : match;
  });
}

/** The glob that matches this path of the build and no other. */
export function globFor(path: string): string {
  // A flag's value is trimmed, and a message cannot hold a control character.
  const escaped = path.replace(/[\\*?[\]{},]/g, "\\$&").replace(/\p{Cc}/gu, "?");
  return `/${escaped.replace(/\s$/, "[$&]")}`;
}

/** The flags to advise for just these paths, ready for a shell. */
export function flagsFor(flag: "--exclude" | "--allow", paths: readonly string[]): string {
  return flagsWith(flag, paths.map(globFor));
}

/** The flag that shares this path. Only a JSON list can say that a space, a comma or a star is part of a name. */
export function sharedFlag(path: string): string {
  return `--shared ${shellWord(/[\s,;*?{}$%\\]|^[~#[]/.test(path) ? JSON.stringify([path]) : path)}`;
}

export function flagsWith(flag: "--exclude" | "--allow", globs: readonly string[]): string {
  return globs.map((glob: string): string => `${flag} ${shellWord(glob)}`).join(" ");
}

/** It also matches a path that has one of the endings after it. */
function compile(glob: string, endings: readonly string[] = []): string {
  // Loaded here, because most runs have no globs and should not wait for it.
  const picomatch: typeof Picomatch = require("picomatch");
  // picomatch would read these as a regular expression, and paths such as app/(admin) are common.
  const plain = glob
    .replace(/\/+$/, "")
    .replace(/\\.|[()|+^$"]/g, (match: string): string => (match.length > 1 ? match : `\\${match}`))
    // It also takes a run of escaped backslashes for one.
    .replaceAll("\\\\", "\\x5c");
  const anchored = plain.includes("/") ? plain.replace(/^\.?\/+/, "") : `**/${plain}`;
  const options = { dot: true, nonegate: true, noextglob: true, strictBrackets: true, debug: true };
  try {
    return ["", "/**", ...endings].map((end): string => picomatch.makeRe(anchored + end, options).source).join("|");
  } catch {
    throw invalid(
      `The glob ${quote(glob)} is malformed.\nClose its brackets and braces, or put a backslash before them.`,
    );
  }
}
