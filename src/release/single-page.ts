import { posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Reference } from "../base/html.ts";
import { Lookup } from "./lookup.ts";
import { type Redirect, readRedirects } from "./redirects.ts";
import type { Tree } from "./walk.ts";

const htmlFile: RegExp = /\.html?$/i;

/** For a single-page app, the page that it shows for every route, relative to the web root. */
export async function findSinglePage(build: Tree, webRoot: string = "."): Promise<string | undefined> {
  const lookup = new Lookup(build);
  const holds = (path: string): boolean => lookup.file(posix.join(webRoot, path)) !== undefined;
  const rule = readRedirects(build, webRoot).find(answersAllThatIsMissing);
  if (rule?.status === 404) return undefined;
  const named = rule && pagesNamedBy(rule.to).find(holds);
  if (named) return named;

  const paths = pathsIn(build, webRoot);
  const pages = paths.filter((path: string): boolean => htmlFile.test(path) || posix.basename(path) === "index.php");
  if (pages.join() !== "index.html" || paths.length === 1) return undefined;
  // Loaded here, because most builds have other pages and should not wait for the parser.
  const { readHtml } = await import("../base/html.ts");
  const source = lookup.text(posix.join(webRoot, "index.html")) ?? "";
  const { references } = await readHtml(source, new AbortController().signal);
  const scripts = references.filter(({ kind }: Reference): boolean => kind !== "style");
  return scripts.flatMap(filesNamedBy).some(holds) ? "index.html" : undefined;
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
function filesNamedBy({ href, base }: Reference): string[] {
  const names = pathOf(href, base).split("/");
  return names.map((_, skipped: number): string => names.slice(skipped).join("/"));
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
