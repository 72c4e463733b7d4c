// What the build's own page shows to be amiss, though the site may work today.
import { posix } from "node:path";
import type { Reference } from "../../base/html.ts";
import { chunk } from "../../base/serving.ts";
import { isWithin, withoutSlash } from "../layout.ts";
import { filesNamedBy, findCatchAll, findNamedPage, holderOf, pagesIn, referencesOf } from "../single-page.ts";
import type { Tree } from "../walk.ts";
import { longest } from "./paths.ts";

const most: number = 10;

/** The module scripts and hashed files that the front page names, and that neither the build nor a shared path has. */
export async function pickLacking(build: Tree, webRoot: string, shared: readonly string[]): Promise<string[]> {
  const hashed = new RegExp(chunk);
  const holds = holderOf(build, webRoot);
  const isShared = (path: string): boolean =>
    shared.some((top: string): boolean => isWithin(posix.join(webRoot, path), withoutSlash(top)));
  const lacking = (await referencesOf(build, webRoot, "index.html")).flatMap((reference: Reference): string | [] => {
    const files = filesNamedBy(reference);
    const [path = ""] = files;
    const isBundled = reference.kind === "module" || hashed.test(`/${path}`);
    return isBundled && path.length <= longest && !files.some(isShared) && !files.some(holds) ? path : [];
  });
  return lacking.slice(0, most);
}

/** For a build that is no single-page app. Gives nothing if it says what a missing path gets, or has no front page. */
export function pickNoFallback(build: Tree, webRoot: string): { otherPage?: string } | undefined {
  const pages = pagesIn(build, webRoot);
  const hasOwnAnswer = pages.includes("404.html") || findCatchAll(build, webRoot)?.status === 404;
  if (hasOwnAnswer || !pages.includes("index.html")) return undefined;
  return { otherPage: pages.find((page: string): boolean => page !== "index.html")?.slice(0, longest) };
}

/** A script that a nested route would look for in the wrong place. Only `_redirects` shows that there are such routes. */
export async function pickRelativeScript(build: Tree, webRoot: string): Promise<string | undefined> {
  const page = findNamedPage(build, webRoot);
  const references = page ? await referencesOf(build, webRoot, page) : [];
  const isRelative = ({ kind, href, base }: Reference): boolean =>
    kind !== "style" && base === undefined && !/^([/\\]|[a-z][a-z\d+.-]*:)/i.test(href);
  return references.find(isRelative)?.href.slice(0, longest);
}
