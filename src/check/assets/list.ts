import type { Reference } from "../../base/html.ts";
import { chunk } from "../../base/serving.ts";
import { limits } from "../limits.ts";
import type { Page } from "../page.ts";

export interface Asset extends Pick<Reference, "kind" | "isPreload"> {
  url: URL;
  /** A bundler made it, so the page cannot do without it. */
  isBundled: boolean;
}

/** Where Cloudflare, Akamai and Imperva serve the scripts that they add to a page. */
const addedByCdn: RegExp = /^\/(cdn-cgi\/|akam\/|_Incapsula_Resource)/;
const hashed: RegExp = new RegExp(chunk);

/** The scripts and stylesheets that a browser would load from the page's origin. If there are too many, those that matter most. */
export function assetsOf(page: Page): Asset[] {
  const all = (page.html?.references ?? []).flatMap((reference: Reference): Asset | [] => {
    const { kind, isPreload, hasNoModule } = reference;
    const url = resolve(reference, page.url);
    if (hasNoModule || url?.origin !== page.url.origin || addedByCdn.test(url.pathname)) return [];
    const isBundled = kind === "module" || hashed.test(url.pathname);
    return { url: new URL(url.origin + url.pathname + url.search), kind, isPreload, isBundled };
  });
  const assets = new Map<string, Asset>();
  for (const asset of all.sort((a: Asset, b: Asset): number => placeOf(a) - placeOf(b))) {
    if (assets.size < limits.assets && !assets.has(asset.url.href)) assets.set(asset.url.href, asset);
  }
  return [...assets.values()];
}

function placeOf({ kind, isPreload, isBundled }: Asset): number {
  if (!isBundled) return 3;
  if (isPreload) return 2;
  return kind === "module" ? 0 : 1;
}

function resolve({ href, base = "" }: Reference, page: URL): URL | undefined {
  const url = URL.parse(href, (URL.parse(base, page.href) ?? page).href);
  return url?.protocol === page.protocol ? url : undefined;
}
