import { X509Certificate } from "node:crypto";
import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { invalid } from "../base/outcome.ts";
import { checkProxies } from "../base/proxy.ts";
import { readFileOrText } from "../base/user-file.ts";

/** The flags that say where and how to check. */
export interface CheckOptions {
  url?: string | undefined;
  noCheck: boolean;
  checkTimeout: number;
  checkPath?: string | undefined;
  checkAuth?: string | undefined;
  checkCa?: string | undefined;
}

/** Where and how to check. The URLs hold no password, so they can be shown. */
export interface Site {
  base: URL;
  page: URL;
  /** The file in the web root that the page most likely comes from. */
  pageFile: string;
  /** --check-path names the page, so it may be empty. */
  isPageNamed: boolean;
  authorization: string | undefined;
  ca: string | undefined;
  timeout: number;
}

/** For commands that can move `current`: gives undefined only for an explicit --no-check. */
export function requiredSite(options: CheckOptions & { dryRun?: boolean }): Site | undefined {
  if (!options.url && !options.noCheck && !options.dryRun) {
    throw invalid(
      "pawl checks what visitors get after each switch.\nPass --url with the site's address (PAWL_URL), or --no-check.",
    );
  }
  return siteOf(options);
}

export function siteOf({ url, noCheck, checkPath, checkAuth, checkCa, checkTimeout }: CheckOptions): Site | undefined {
  if (!url || noCheck) return undefined;
  checkProxies();
  // A URL parser would take such a user for the host, and the password for a port and a path, which get shown.
  if (/^\w+:\/\/[^/@]*:\d*\/.*[^/]@/.test(url)) {
    throw invalid("--url seems to hold a password with a slash.\nPut USER:PASSWORD in PAWL_CHECK_AUTH instead.");
  }
  const given = new URL(url);
  const inUrl = given.username && `${unescapeUrl(given.username)}:${unescapeUrl(given.password)}`;
  const credentials = checkAuth ?? inUrl;
  const base = new URL(given.origin);
  base.pathname = given.pathname.replace(/\/index\.(html?|php)$|\/?$/, "/");
  const page = new URL(`./${checkPath?.replace(/^\/+/, "") ?? ""}`, base);
  if (!page.href.startsWith(base.href)) throw invalid("--check-path leaves the site.\nGive a path below --url.");
  return {
    base,
    page,
    pageFile: fileOf(page.pathname.slice(base.pathname.length)),
    isPageNamed: checkPath !== undefined,
    authorization: credentials ? `Basic ${Buffer.from(credentials).toString("base64")}` : undefined,
    ca: checkCa && readCertificates(checkCa),
    timeout: checkTimeout,
  };
}

/** The file in the web root that a path below the site's URL most likely comes from. */
export function fileOf(path: string): string {
  return posix
    .normalize(`/${unescapeUrl(path).replaceAll("\0", "")}`)
    .replace(/\/$/, "/index.html")
    .slice(1);
}

/** The same for a URL, if its path is below the site's. */
export function fileBelow({ pathname }: URL, base: URL): string | undefined {
  return pathname.startsWith(base.pathname) ? fileOf(pathname.slice(base.pathname.length)) : undefined;
}

/** Where a file is if its directory is served at `base`. No name can lead to another origin. */
export function urlOf(file: string, base: URL): URL {
  return new URL(`./${file.split("/").map(encodeURIComponent).join("/")}`, base);
}

function readCertificates(value: string): string {
  const text = readFileOrText(value, "--check-ca").replace(/^[ \t]+|[ \t]+$/gm, "");
  try {
    new X509Certificate(text);
    return text;
  } catch {
    throw invalid(
      "--check-ca is neither a certificate nor the path of one.\nGive the CA's certificate in PEM form, or the path of its file.",
    );
  }
}
