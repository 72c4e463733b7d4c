import type { Reference } from "../../base/html.ts";
import { chunk } from "../../base/serving.ts";
import { isSameHost } from "../http.ts";
import { limits } from "../limits.ts";
import type { Page } from "../page.ts";

export interface Asset extends Pick<Reference, "kind" | "isPreload"> {
  url: URL;
  /** A bundler made it, so the page cannot do without it. */
  isBundled: boolean;
  /** Why no visitor's browser can load it, whatever is served there. */
  barrier?: "mixed-content" | "loopback" | undefined;
}

/** Where Cloudflare, Akamai and Imperva serve the scripts that they add to a page. */
const addedByCdn: RegExp = /^\/(cdn-cgi\/|akam\/|_Incapsula_Resource)/;
const loopback: RegExp = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const upgrade: RegExp = /(^|[;,])\s*upgrade-insecure-requests\s*([;,]|$)/i;
const hashed: RegExp = new RegExp(chunk);

/** The page's own scripts and stylesheets. If there are too many, those that matter most. */
export function assetsOf(page: Page): Asset[] {
  const upgrades = upgradesRequests(page);
  const all = (page.html?.references ?? []).flatMap((reference: Reference): Asset | [] => {
    const { kind, isPreload, hasNoModule } = reference;
    const url = resolve(reference, page.url);
    if (!url || hasNoModule || addedByCdn.test(url.pathname)) return [];
    if (upgrades) url.protocol = "https:";
    const barrier = barrierTo(url, page.url);
    if (!barrier && url.origin !== page.url.origin) return [];
    const isBundled = kind === "module" || hashed.test(url.pathname);
    return { url: new URL(url.origin + url.pathname + url.search), kind, isPreload, isBundled, barrier };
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
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** The policy may be in a header or in a `<meta>`. */
function upgradesRequests({ url, headers, html }: Page): boolean {
  const policies = [String(headers["content-security-policy"] ?? ""), ...(html?.values ?? [])];
  return url.protocol === "https:" && policies.some((policy: string): boolean => upgrade.test(policy));
}

function barrierTo(url: URL, page: URL): Asset["barrier"] {
  // Browsers do not count a loopback address as mixed content.
  if (loopback.test(url.hostname)) return loopback.test(page.hostname) ? undefined : "loopback";
  const isOwnHost = isSameHost(new URL(`http://${url.hostname}`), new URL(`http://${page.hostname}`));
  return isOwnHost && page.protocol === "https:" && url.protocol === "http:" ? "mixed-content" : undefined;
}
