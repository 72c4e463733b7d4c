import { posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Reference } from "../base/html.ts";
import { lookupIn } from "./lookup.ts";
import { type Redirect, readRedirects } from "./redirects.ts";
import { remembered } from "./remember.ts";
import type { Tree } from "./walk.ts";

const htmlFile: RegExp = /\.html?$/i;
/** How many directories deep a site may be served. */
const maxBaseDepth: number = 20;

/** What Google, Yandex, Naver, Baidu and Pinterest have an owner upload. Bing's file is XML. */
const proofOfOwner: RegExp =
  /(^|\/)((google|yandex_|naver)[\da-f]{12,}|baidu_verify_[\w-]+|pinterest-[\da-f]{5,})\.html$/i;

/** For a single-page app, the page that it shows for every route, relative to the web root. */
export async function findSinglePage(build: Tree, webRoot: string = "."): Promise<string | undefined> {
  if (findCatchAll(build, webRoot)?.status === 404) return undefined;
  const named = findNamedPage(build, webRoot);
  if (named) return named;
  if (pagesIn(build, webRoot).join() !== "index.html" || pathsIn(build, webRoot).length === 1) return undefined;
  const references = await referencesOf(build, webRoot, "index.html");
  const scripts = references.filter(({ kind }: Reference): boolean => kind !== "style");
  return scripts.flatMap(filesNamedBy).some(holderOf(build, webRoot)) ? "index.html" : undefined;
}

/** The rule of `_redirects` that answers all that is missing. */
export function findCatchAll(build: Tree, webRoot: string): Redirect | undefined {
  return readRedirects(build, webRoot).find(answersAllThatIsMissing);
}

/** The page of the build that `_redirects` gives for every route. */
export function findNamedPage(build: Tree, webRoot: string): string | undefined {
  const rule = findCatchAll(build, webRoot);
  return rule?.status === 200 ? pagesNamedBy(rule.to).find(holderOf(build, webRoot)) : undefined;
}

export function pagesIn(build: Tree, webRoot: string): string[] {
  return pathsIn(build, webRoot).filter(
    (path: string): boolean =>
      (htmlFile.test(path) && !proofOfOwner.test(path)) || posix.basename(path) === "index.php",
  );
}

/** The scripts and stylesheets of a page of the build. */
export const referencesOf: typeof readReferences = remembered(readReferences);

async function readReferences(build: Tree, webRoot: string, page: string): Promise<readonly Reference[]> {
  const source = lookupIn(build).text(posix.join(webRoot, page)) ?? "";
  if (!/<(script|link)/i.test(source)) return [];
  // Loaded here, so that a build with nothing to parse does not wait for the parser.
  const { readHtml } = await import("../base/html.ts");
  return (await readHtml(source, new AbortController().signal)).references;
}

/** Gives a test of whether the web root has a file. */
export function holderOf(build: Tree, webRoot: string): (path: string) => boolean {
  const lookup = lookupIn(build);
  return (path: string): boolean => lookup.file(posix.join(webRoot, path)) !== undefined;
}

function answersAllThatIsMissing({ from, status, hasConditions }: Redirect): boolean {
  return from === "/*" && !hasConditions && (status === 200 || status === 404);
}

/** The pages that a rewrite's target may mean. One on another host means none. */
function pagesNamedBy(target: string): string[] {
  if (!/^\/(?!\/)/.test(target)) return [];
  const path = pathOf(target);
  return [path, `${path}.html`, posix.join(path, "index.html")].filter((page: string): boolean => htmlFile.test(page));
}

/** The site may be served below a path that the build does not have, so /app/assets/x.js may be assets/x.js. */
export function filesNamedBy({ href, base }: Reference): string[] {
  const names = pathOf(href, base).split("/");
  return names.slice(0, maxBaseDepth + 1).map((_, skipped: number): string => names.slice(skipped).join("/"));
}

/** A URL's path, decoded, and without the first slash. */
function pathOf(href: string, base: string = ""): string {
  const site = "https://site.invalid/";
  const url = URL.parse(href, URL.parse(base, site)?.href ?? site);
  return posix.join("/", decodePercents(url?.pathname ?? "")).slice(1);
}

function pathsIn({ files, links }: Tree, webRoot: string): string[] {
  const prefix = webRoot === "." ? "" : `${webRoot}/`;
  return [...files, ...links].flatMap(({ path }): string | [] =>
    path.startsWith(prefix) ? path.slice(prefix.length) : [],
  );
}
