import { existsSync } from "node:fs";
import { posix } from "node:path";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { globMatcher } from "./globs.ts";
import { hasPrivateName } from "./private.ts";
import type { Link, Tree } from "./walk.ts";

export interface LayoutOptions {
  webRoot?: string;
  shared: readonly string[];
  allow: readonly string[];
}

/** The web root without a trailing slash, or undefined if it is the whole release. */
export function webRootOf({ webRoot }: Pick<LayoutOptions, "webRoot">): string | undefined {
  const path = webRoot?.replace(/\/$/, "");
  return path === "." ? undefined : path;
}

export function sharedOf({ shared }: Pick<LayoutOptions, "shared">): string[] {
  return [...new Map(shared.map((path: string): [string, string] => [path.replace(/\/$/, ""), path])).values()];
}

/** Refuses a web root or shared paths that do not fit the build. */
export function checkLayout(tree: Tree, options: LayoutOptions): void {
  const webRoot = webRootOf(options);
  if (webRoot && !tree.directories.includes(webRoot)) {
    throw invalid(
      `The web root ${quote(webRoot)} is not a directory in the build.\nGive --web-root relative to the build directory.`,
    );
  }
  const shared = sharedOf(options).map((path: string): string => path.replace(/\/$/, ""));
  for (const path of shared) {
    const bad = (problem: string): Error => invalid(`The shared path ${quote(path)} ${problem}`);
    if (path === ".") throw bad("is the whole release.\nName a path inside it.");
    const outer = shared.find((other: string): boolean => path.startsWith(`${other}/`));
    if (outer) throw bad(`is inside the shared path ${quote(outer)}.\nKeep only one of them.`);
    const covers = (entry: Pick<Link, "path">): boolean => `${path}/`.startsWith(`${entry.path}/`);
    const built = tree.directories.includes(path) ? path : (tree.files.find(covers) ?? tree.links.find(covers))?.path;
    if (built)
      throw bad(
        `collides with ${quote(built)} in the build.\nRemove that from the build, or leave it out with --exclude.`,
      );
    const isServed = !webRoot || path.startsWith(`${webRoot}/`);
    if (isServed && path.split("/").some(hasPrivateName) && !globMatcher(options.allow)(path)) {
      throw bad(
        "looks private, and would be served.\nServe a subdirectory with --web-root, or say that you mean it with --allow.",
      );
    }
  }
}

/** Refuses a build that has lost the front page that the live release has. */
export function checkFrontPage(tree: Tree, livePage: string | undefined, options: LayoutOptions): void {
  if (!livePage) return;
  const inWebRoot = (name: string): string => posix.join(webRootOf(options) ?? ".", name);
  const pages = ["index.html", "index.htm", "index.php"].map(inWebRoot);
  const isPage = ({ path }: Pick<Link, "path">): boolean => pages.includes(path);
  const leadsToPage = (link: Link): boolean => isPage(link) && existsSync(`${tree.directory}/${link.path}`);
  const hasPage =
    tree.files.some(isPage) ||
    tree.links.some(leadsToPage) ||
    pages.some((page: string): boolean => options.shared.includes(page));
  if (hasPage || globMatcher(options.allow)(inWebRoot(livePage))) return;
  throw invalid(
    `The build has no ${quote(inWebRoot(livePage))}, though the live release has a front page.\n` +
      `The site did not change. Check the build directory, or say that you mean it with --allow ${livePage}.`,
  );
}
