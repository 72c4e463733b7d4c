import { parseJson } from "../base/json.ts";
import { invalid } from "../base/outcome.ts";

/** The values of a repeated flag in a variable: a YAML list, one a line, or between commas outside a glob's braces. */
export function splitList(text: string, source: string, keepsCommas?: true): unknown[] {
  const listed = yamlList(text);
  // Taken for globs, these would match nothing, and what was to be left out would be published.
  if (!listed && /^\[\s*["'].*\]$|(^|\n)\s*- /s.test(text.trim())) {
    throw invalid(
      `${source} looks like a list, but cannot be read as one.\nWrite one value a line, with no dashes, brackets or quotes.`,
    );
  }
  const items = listed ?? text.split(keepsCommas ? /[\r\n]+/ : /[\r\n]+|,(?![^{]*\})/);
  return items.filter((item: unknown): boolean => String(item).trim() !== "");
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
