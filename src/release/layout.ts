import { posix } from "node:path";
import { invalid } from "../base/outcome.ts";
import { webDirectory } from "../base/serving.ts";
import { lines, quote } from "../base/text.ts";
import { adviseFrontPage, directoriesWithPage, findFrontPage, pageNames } from "./front-page.ts";
import { flagsFor, globMatcher } from "./globs.ts";
import { hasPrivateName, isPrivateDirectory } from "./private.ts";
import type { Link, Tree } from "./walk.ts";

/** Its paths are normalised, and stay inside the release. They may end with a slash. */
export interface LayoutOptions {
  webRoot?: string;
  shared: readonly string[];
  writable?: readonly string[];
  allow: readonly string[];
}

/** The options' paths, with no slash at the end, and "." for a web root that is the whole release. */
interface Layout {
  webRoot: string;
  shared: string[];
}

/** The web root without a trailing slash, or undefined if it is the whole release. */
export function webRootOf({ webRoot }: Pick<LayoutOptions, "webRoot">): string | undefined {
  const path = webRoot && withoutSlash(webRoot);
  return path === "." ? undefined : path;
}

/** Each shared path once. A trailing slash stays, as it says that the path is a directory. */
export function sharedOf({ shared }: Pick<LayoutOptions, "shared">): string[] {
  return [...new Map(shared.map((path: string): [string, string] => [withoutSlash(path), path])).values()];
}

/** Each writable path once, with no trailing slash. */
export function writableOf({ writable = [] }: Pick<LayoutOptions, "writable">): string[] {
  return [...new Set(writable.map(withoutSlash))];
}

/** Refuses a web root, or shared or writable paths, that do not fit the build. */
export function checkLayout(tree: Tree, options: LayoutOptions): void {
  const layout: Layout = { webRoot: webRootOf(options) ?? ".", shared: sharedOf(options).map(withoutSlash) };
  if (layout.webRoot !== "." && !tree.directories.includes(layout.webRoot)) {
    throw invalid(
      `The web root ${quote(layout.webRoot)} is not a directory in the build.\nGive --web-root relative to the build directory.`,
    );
  }
  for (const path of layout.shared) {
    const problem = reservedName(path) ?? sharedProblem(path, tree, layout) ?? exposure(path, tree, layout, options);
    if (problem) throw invalid(`The shared path ${quote(path)} ${problem}`);
  }
  for (const path of writableOf(options)) {
    const problem = reservedName(path) ?? writableProblem(path, tree, layout);
    if (problem) throw invalid(`The writable path ${quote(path)} ${problem}`);
  }
}

/** Refuses a build that has lost the front page that the live release has. */
export function checkFrontPage(tree: Tree, livePage: string | undefined, options: LayoutOptions): void {
  if (!livePage) return;
  const webRoot = webRootOf(options) ?? ".";
  const isShared = (name: string): boolean => options.shared.includes(posix.join(webRoot, name));
  const page = posix.join(webRoot, livePage);
  if (directoriesWithPage(tree).includes(webRoot) || pageNames.some(isShared) || globMatcher(options.allow)(page))
    return;
  const elsewhere = findFrontPage(tree, webRoot);
  throw invalid(
    lines(
      `The build has no ${quote(page)}, though the live release has a front page. The site did not change.`,
      elsewhere && adviseFrontPage(elsewhere),
      `Check the build directory, or say that you mean it with ${flagsFor("--allow", [page])}`,
    ),
  );
}

/** The front pages that a release may lack, though the live one has them. */
export function pagesAllowedToGo(options: LayoutOptions): string[] {
  const isAllowed = globMatcher(options.allow);
  return pageNames.filter((name: string): boolean => isAllowed(posix.join(webRootOf(options) ?? ".", name)));
}

function reservedName(path: string): string | undefined {
  if (!path.split("/").includes(webDirectory)) return undefined;
  return `has the name ${quote(webDirectory)}, which pawl keeps for what it tells the web server.\nChoose another path.`;
}

/** A directory of the build at the path is no problem: the server seeds the shared one from it, or leaves it out. */
function sharedProblem(path: string, tree: Tree, { webRoot, shared }: Layout): string | undefined {
  if (path === ".") return "is the whole release.\nName a path inside it.";
  if (isWithin(webRoot, path)) return "holds the web root, so no release would be served.\nName a path inside that.";
  const outer = shared.find((other: string): boolean => other !== path && isWithin(path, other));
  if (outer) return `is inside the shared path ${quote(outer)}.\nKeep only one of them.`;
  const built = entryAtOrAbove(path, tree.files) ?? entryAtOrAbove(path, tree.links);
  if (!built) return undefined;
  return `collides with ${quote(built)} in the build, which is not a directory.\nRemove that, or leave it out with ${flagsFor("--exclude", [built])}`;
}

function exposure(path: string, tree: Tree, { webRoot }: Layout, { shared, allow }: LayoutOptions): string | undefined {
  const names = path.split("/");
  const isPrivate =
    names.some((_, index): boolean => isPrivateDirectory(names.slice(0, index + 1).join("/"))) ||
    (hasPrivateName(path) && !shared.includes(`${path}/`) && !tree.directories.includes(path));
  if (!isPrivate || !isWithin(path, webRoot) || globMatcher(allow)(path)) return undefined;
  return `looks private, and would be served.\nServe a subdirectory with --web-root, or say that you mean it with ${flagsFor("--allow", [path])}`;
}

function writableProblem(path: string, tree: Tree, { webRoot, shared }: Layout): string | undefined {
  const cure = "Name only the directory that the site writes to, such as its cache.";
  if (path === ".") return `is the whole release.\n${cure}`;
  // Nothing below a writable path is verified or rescued, and the web server could replace the site.
  if (isWithin(webRoot, path)) return `holds the whole web root.\n${cure}`;
  const outer = shared.find((other: string): boolean => isWithin(path, other));
  if (outer)
    return `is at or below the shared path ${quote(outer)}, which is not in the release.\nKeep only one of them.`;
  const link = entryAtOrAbove(path, tree.links);
  if (link) return `crosses the link ${quote(link)} in the build.\nName the directory that the link leads to.`;
  const file = entryAtOrAbove(path, tree.files);
  return file && `is not a directory: ${quote(file)} is a file in the build.\n${cure}`;
}

function entryAtOrAbove(path: string, entries: readonly Pick<Link, "path">[]): string | undefined {
  return entries.find((entry): boolean => isWithin(path, entry.path))?.path;
}

export function isWithin(path: string, directory: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

export function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
}
