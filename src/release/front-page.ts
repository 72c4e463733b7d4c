import { existsSync } from "node:fs";
import { posix } from "node:path";
import { quote, shellWord } from "../base/text.ts";
import { parentsOfAll } from "./lookup.ts";
import type { File, Link, Tree } from "./walk.ts";

export const pageNames: readonly string[] = ["index.html", "index.htm", "index.php"];

// Where frameworks put what is to be served, and where a page is never the site's.
const usualDirectory: RegExp = /(^|\/)(browser|public|client|dist|build|out|_site|web|www|html|htdocs|public_html)$/;
const foreignDirectory: RegExp =
  /(^|\/)(\.[^/]+|node_modules|vendor|coverage|server|prerendered|views|templates|src)(\/|$)/i;
/** What starts an app that is its own server. The directories beside and below it are that app's to serve. */
const serverEntry: RegExp = /(^|\/)((server|handler)\.[cm]?[jt]s|Procfile|(app|manage|[aw]sgi)\.py|config\.ru)$/;
/** A page's own scripts have these names too, so they tell of an app only where there is no page. */
const likelyEntry: RegExp = /(^|\/)(app|index|main)\.[cm]?js$/;

/** The build's directories that hold a front page, with "." for its top. */
export function directoriesWithPage(tree: Tree): string[] {
  const isPage = ({ path }: Pick<Link, "path">): boolean => pageNames.includes(posix.basename(path));
  const links = tree.links.filter(
    (link: Link): boolean => isPage(link) && existsSync(`${tree.directory}/${link.path}`),
  );
  return [...tree.files.filter(isPage), ...links].map(({ path }): string => posix.dirname(path));
}

/**
 * For a build with no front page in its web root: the directory that has it, relative to the build.
 * Undefined if the web root has one, or if no directory stands out, as with a page for each language.
 * It is never one of an app's internals, since serving that would publish the app's code.
 */
export function findFrontPage(tree: Tree, webRoot: string = "."): string | undefined {
  const all = new Set(directoriesWithPage(tree));
  if (all.has(posix.join(webRoot, "."))) return undefined;
  const apps = directoriesWithApp(tree, all);
  // What lies below an app is that app's too.
  for (const path of parentsOfAll([...all].map((directory: string): string => `${directory}/`))) {
    if (apps.has(posix.dirname(path))) apps.add(path);
  }
  const own = [...all].filter((path: string): boolean => !foreignDirectory.test(path) && !apps.has(path));
  const least = own.reduce((depth: number, path: string): number => Math.min(depth, depthOf(path)), Infinity);
  const highest = own.filter((path: string): boolean => depthOf(path) === least);
  const likely = highest.length > 1 ? highest.filter((path: string): boolean => usualDirectory.test(path)) : highest;
  return likely.length === 1 ? likely[0] : undefined;
}

/** What to tell the user about the directory that `findFrontPage` gave. */
export function adviseFrontPage(directory: string): string {
  if (directory === ".") return "The build has a front page at its top. If that is the site, leave --web-root out.";
  return (
    `The build has a front page in ${quote(`${directory}/`)}. If that is the site, publish that directory, ` +
    `or serve it and pass --web-root ${shellWord(directory)}.`
  );
}

function directoriesWithApp({ files }: Tree, withPage: ReadonlySet<string>): Set<string> {
  const isEntry = ({ path }: File): boolean =>
    serverEntry.test(path) || (likelyEntry.test(path) && !withPage.has(posix.dirname(path)));
  return new Set(files.filter(isEntry).map(({ path }: File): string => posix.dirname(path)));
}

function depthOf(path: string): number {
  return path === "." ? 0 : path.split("/").length;
}
