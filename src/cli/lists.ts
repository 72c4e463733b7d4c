import { parseJson } from "../base/json.ts";
import { invalid, type OutcomeError } from "../base/outcome.ts";
import { listSome, quote } from "../base/text.ts";
import { itemsMeant } from "../release/misread.ts";
import { adviseJsonList, requirePlainPath } from "./plain-path.ts";

/** What a repeated flag holds. */
export type ListKind = "globs" | "paths" | "targets";

/** A glob's braces hold commas, and so may a target's path. */
const separators: Record<ListKind, RegExp> = {
  globs: /[\r\n]+|(?<!\\),(?![^{]*\})/,
  paths: /[\r\n]+|,(?![^{\r\n]*\})/,
  targets: /[\r\n]+|,(?=[\s,]|[^,/\s]*:|\.{0,2}\/|$)/,
};

/** From a `#` that starts a word to the end of its line. `#*` and `#*#` are globs for Emacs's files. */
const comments: RegExp = /(?<=^|(?<!\\)[\s,])#(?!\*#?[ \t]*(?:,|$)).*/gm;

const oneEach: string = "one value for each flag or line, with no dashes, brackets, quotes or comments";

/** A list in the notation of YAML, Python or a shell. */
const otherNotation: RegExp = anyOf(
  /^\[\s*["'].*\]$/, // ['a', 'b']
  /^\[[^\]]*[,*/][^\]]*\]$/, // [a, b] or [*.sql], but not the glob [ab]
  /(^|\n)\s*- /, // - a
  /^("[^"]+"|'[^']+'|“[^”]+”)([\s,;]+["'“].*)?$/, // "a", "b"
);

/** Text that is hardly one path. A space passes only in the last name below a directory, as in `public/my files`. */
const severalPaths: RegExp = anyOf(
  /[,;\r\n]|\s#/,
  /^\[[^/]*\]$/, // [cache]
  /^[\w.-]+\s+[\w.-]/, // a b
  /\s\.\w|\s\S*\/\S|\/\s/, // a/b .env, a/b c/d or a/ b
);

/** The values of a repeated flag in a variable: a JSON list, one a line, or between commas. */
export function splitList(text: string, source: string, kind: ListKind): unknown[] {
  const items = listedItems(text, source, kind) ?? splitPlainList(text.trim(), source, kind);
  return items.filter((item: unknown): boolean => String(item).trim() !== "");
}

/** What one use of a repeated flag holds: one value, or a JSON list of strings. */
export function splitArgument(text: string, source: string, kind: ListKind): unknown[] {
  const listed = /^\s*\[\s*"/.test(text) && listedItems(text, source, kind);
  if (listed) return listed;
  requireOneValue(text.trim(), source, kind);
  return [text];
}

/**
 * GitLab turns a list that is given for a string input into text with Ruby's `to_s`. That is JSON, but for a
 * backslash before some `#`. Gives undefined for any other text, such as the glob `[abc].js`.
 */
export function yamlList(text: string): unknown[] | undefined {
  const list = parseJson(text.trim().replace(/\\./g, (escaped: string): string => (escaped === "\\#" ? "#" : escaped)));
  if (!Array.isArray(list)) return undefined;
  return list.flat(Infinity).map((item: unknown): unknown => (typeof item === "object" ? item : String(item)));
}

/** A component's YAML list arrives as JSON too, so even there a path that ends in a star is taken for a pattern. */
function listedItems(text: string, source: string, kind: ListKind): unknown[] | undefined {
  const items = yamlList(text);
  const pattern = kind === "paths" && items?.find((item: unknown): boolean => /(^|\/)\*+\/?$/.test(String(item)));
  if (pattern)
    throw invalid(`${source} ${quote(String(pattern))} is a pattern, but must be a path.\nName the directory.`);
  return items;
}

function splitPlainList(text: string, source: string, kind: ListKind): string[] {
  refuseComment(text, source, kind);
  if (otherNotation.test(text)) throw misread(text, source, kind);
  const items = text.split(separators[kind]);
  for (const item of items) requireOneValue(item.trim(), source, kind);
  return items;
}

/** Split at its commas, a comment would be partly in force. */
function refuseComment(text: string, source: string, kind: ListKind): void {
  const comment = text.match(comments)?.[0].trim();
  if (!comment) return;
  if (kind === "targets") throw invalid(`${source} has a comment.\nGive ${oneEach}.`);
  const meant = itemsMeant(text.replace(comments, ""));
  const cure = meant.length > 0 ? `If you mean ${listSome(meant)}, give ${oneEach}.` : "Take it away.";
  throw invalid(`${source} has the comment ${quote(comment)}.\n${cure}\nIf the # is part of a name, give a JSON list.`);
}

/** Taken as it stands, a list would match nothing or name one odd link. Other globs are judged against the build. */
function requireOneValue(text: string, source: string, kind: ListKind): void {
  if (otherNotation.test(text)) throw misread(text, source, kind);
  if (kind !== "paths") return;
  requirePlainPath(text, source);
  if (severalPaths.test(text)) throw misread(text, source, kind);
}

function misread(text: string, source: string, kind: ListKind): OutcomeError {
  const problem = `${source} looks like a list, or is in quotes.`;
  // A target may hold a password by mistake.
  if (kind === "targets") return invalid(`${problem}\nGive ${oneEach}.`);
  return invalid(`${problem}\nIf you mean ${listSome(itemsMeant(text))}, give ${oneEach}.\n${adviseJsonList(text)}`);
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }: RegExp): string => source).join("|"), "s");
}
