import { existsSync } from "node:fs";
import { posix } from "node:path";
import { quote, shellWord } from "../base/text.ts";
import type { Link, Tree } from "./walk.ts";

export const pageNames: readonly string[] = ["index.html", "index.htm", "index.php"];

// Where frameworks put what is to be served, and where a page is never the site's.
const usualDirectory: RegExp = /(^|\/)(browser|public|client|dist|build|out|_site|web|www|html|htdocs|public_html)$/;
const foreignDirectory: RegExp = /(^|\/)(node_modules|vendor|coverage)(\/|$)/;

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
 */
export function findFrontPage(tree: Tree, webRoot: string = "."): string | undefined {
  const all = new Set(directoriesWithPage(tree));
  if (all.has(posix.join(webRoot, "."))) return undefined;
  const own = [...all].filter((path: string): boolean => !foreignDirectory.test(path));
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

function depthOf(path: string): number {
  return path === "." ? 0 : path.split("/").length;
}
