import { posix } from "node:path";
import { lookupIn } from "./lookup.ts";
import { remembered } from "./remember.ts";
import type { Tree } from "./walk.ts";

/** A line of `_redirects`: FROM [QUERY...] TO [STATUS[!]] [CONDITION...] */
export interface Redirect {
  from: string;
  to: string;
  status: number;
  /** It applies even where the build has a file. */
  force: boolean;
  /** It applies only to some requests for its path: by their query, country, language, cookie or role. */
  hasConditions: boolean;
}

const address: RegExp = /^(\/|https?:\/\/)/i;

/** The rules in the web root's `_redirects`, in order. Lines that cannot be read are left out. */
export const readRedirects: (build: Tree, webRoot: string) => readonly Redirect[] = remembered(
  (build: Tree, webRoot: string): Redirect[] =>
    readRuleLines(build, webRoot).flatMap((line: string): Redirect | [] => parseLine(line) ?? []),
);

/** The lines of that file that are meant as rules, without their comments. */
export function readRuleLines(build: Tree, webRoot: string): string[] {
  const text = lookupIn(build).text(posix.join(webRoot, "_redirects")) ?? "";
  const lines = text.split(/\r\n?|\n/).map((line: string): string => line.replace(/(^|\s)#.*/s, "").trim());
  return lines.filter(Boolean);
}

function parseLine(line: string): Redirect | undefined {
  const [from = "", ...words] = line.split(/\s+/);
  const [to, ...rest] = words.filter((word: string): boolean => !isCondition(word));
  const [, status, force] = /^(\d{3})(!?)$/.exec(rest.join(" ") || "301") ?? [];
  if (!address.test(from) || to === undefined || !address.test(to) || status === undefined) return undefined;
  return { from, to, status: Number(status), force: force === "!", hasConditions: words.some(isCondition) };
}

function isCondition(word: string): boolean {
  return word.includes("=") && !address.test(word);
}
