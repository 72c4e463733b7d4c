import { posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { type Header, readHeaders } from "../headers.ts";
import type { HeaderHint, RedirectHint } from "../hints.ts";
import { lookupIn } from "../lookup.ts";
import { type Redirect, readRedirects, readRuleLines } from "../redirects.ts";
import { findCatchAll, findNamedPage } from "../single-page.ts";
import type { Tree } from "../walk.ts";
import { longest, pathsBelow, program, unserved } from "./paths.ts";

/** How many rules are looked at. Each is held against all the others. */
const searched: number = 20;
const pattern: RegExp = /\*|:[a-z]/i;
/** An app may act on a request for one of these. */
const action: RegExp = /(log|sign)[-_]?(out|off)|delete|remove|unsubscribe|reset|cron|admin|(^|\/)api(\/|$)/i;

/** A rule of `_redirects` that surely decides the answer for one path. */
export function pickRedirect(build: Tree, webRoot: string): RedirectHint | undefined {
  const rules = readRedirects(build, webRoot);
  const lookup = lookupIn(build);
  const isShadowed = ({ from }: Redirect): boolean => {
    const path = posix.join(webRoot, decodePercents(from)).replace(/\/$/, "");
    return ["", ".html", "/index.html", "/index.php"].some(
      (end: string): boolean => lookup.file(path + end) !== undefined,
    );
  };
  const isFirst = (rule: Redirect): boolean => rules.find(({ from }): boolean => mayMatch(from, rule.from)) === rule;
  const rule = rules
    .filter(isPlainRedirect)
    .slice(0, searched)
    .find((each: Redirect): boolean => isFirst(each) && !isShadowed(each));
  return rule && { from: rule.from, to: rule.to };
}

/** The first line of a `_redirects` that has no catch-all which pawl applies. */
export function pickUnusedRule(build: Tree, webRoot: string): string | undefined {
  if (findNamedPage(build, webRoot) || findCatchAll(build, webRoot)?.status === 404) return undefined;
  return readRuleLines(build, webRoot)[0]?.replace(/\s+/g, " ").slice(0, longest);
}

/** A header of `_headers`, and a file of the build that must have it. */
export function pickHeader(build: Tree, webRoot: string): HeaderHint | undefined {
  const headers = readHeaders(build, webRoot);
  if (headers.length === 0) return undefined;
  const files = pathsBelow(build, webRoot).filter(isSafe).sort();
  // Caches in front set their own Cache-Control, so any other header tells more.
  const placeOf = ({ name }: Header): number => Number(/cache|expires/i.test(name));
  const plain = headers.filter(isPlainHeader).sort((a: Header, b: Header): number => placeOf(a) - placeOf(b));
  for (const header of plain.slice(0, searched)) {
    const { name, value = "" } = header;
    const path = pathFor(header.path, files);
    const isRival = (other: Header): boolean =>
      other.name.toLowerCase() === name.toLowerCase() && other.value !== value && mayMatch(other.path, `/${path}`);
    if (path !== undefined && !headers.some(isRival)) return { path, name, value };
  }
  return undefined;
}

/** A rule that starts with a placeholder may take the check's made-up deep link away from a single-page app. */
export function hasRuleForAnyPath(build: Tree, webRoot: string): boolean {
  return readRedirects(build, webRoot).some(({ from }: Redirect): boolean => from.startsWith("/:"));
}

function isPlainRedirect({ from, to, status, hasConditions }: Redirect): boolean {
  const isPath = /^\/[^?#/][^?#]*$/.test(from) && isSafe(from);
  const isFixed = [from, to].every((text: string): boolean => !pattern.test(text) && text.length <= longest);
  return isPath && isFixed && !hasConditions && [301, 302, 303, 307, 308].includes(status);
}

function isPlainHeader({ path, name, value = "" }: Header): boolean {
  const hasPlaceholder = /(^|[^\w]):[a-z]|:splat/i.test(value);
  return path.startsWith("/") && value !== "" && !hasPlaceholder && name.length + value.length <= 5 * longest;
}

function isSafe(path: string): boolean {
  return !action.test(path) && !program.test(path) && !unserved.test(path);
}

/** A path that is served and that the rule is for, if it is for one path or has one splat. */
function pathFor(rule: string, files: readonly string[]): string | undefined {
  if (rule === "/*" || rule === "/") return "";
  const [start = "", end, ...more] = decodePercents(rule).slice(1).split("*");
  if (more.length > 0 || rule.includes(":")) return undefined;
  if (end === undefined) {
    return [start, `${start}index.html`].some((file: string): boolean => files.includes(file)) ? start : undefined;
  }
  return files.find((file: string): boolean => file.startsWith(start) && file.slice(start.length).endsWith(end));
}

/** Errs towards yes: a pattern counts for all that starts as it does, and a rule for one host counts for any. */
function mayMatch(rule: string, path: string): boolean {
  const plain = (text: string): string => decodePercents(text).toLowerCase().replace(/\/$/, "");
  const [start = "", ...rest] = rule.replace(/^https?:\/\/[^/]*/i, "").split(pattern);
  if (rest.length === 0) return plain(start) === plain(path);
  return `${plain(path)}/`.startsWith(decodePercents(start).toLowerCase());
}
