// A site's URL, taken apart for a block.
import { isIP } from "node:net";
import { unescape as unescapeUrl } from "node:querystring";
import { invalid } from "../base/outcome.ts";
import { quoteIt } from "../base/previews.ts";
import { quote } from "../base/text.ts";

/** A preview that does not exist. In a URL for setup, it stands for all of them. */
export const anyPreview: string = "pawl-setup";

export interface SiteAddress {
  isHttps: boolean;
  host: string;
  port: number;
  /** Decoded, with no slash at its end: empty for a whole host. */
  path: string;
  /** Then the host or the path has `anyPreview`. */
  hasPreviews: boolean;
}

export function addressOf(url: URL, hasPreviews: boolean = false): SiteAddress {
  const isHttps = url.protocol === "https:";
  const host = url.hostname.replace(/\.$/, "");
  const path = unescapeUrl(url.pathname).replace(/\/+/g, "/").replace(/\/$/, "");
  const address = { isHttps, host, port: Number(url.port || (isHttps ? 443 : 80)), path, hasPreviews };
  if (!/^(\w[\w-]*(\.[\w-]+)*|\[[\da-f:]+\])$/.test(host) || host.length > 253) {
    throw invalid(`--url has the host ${quote(host)}, which is no host name.\nGive the site's own address. ${quoteIt}`);
  }
  if (hasPreviews) requirePlaceForName(address);
  return address;
}

function requirePlaceForName(address: SiteAddress): void {
  const example = `Write it like https://$PAWL_PREVIEW.preview.example.net. ${quoteIt}`;
  if ((address.host + address.path).split(anyPreview).length !== 2) {
    throw invalid(`--url must have the preview's name once, in its host or in its path.\n${example}`);
  }
  if (address.isHttps && certifiedName(address).lastIndexOf("*") > 0) {
    throw invalid(
      `A wildcard certificate covers only the first part of a host, and --url has the name in another.\n${example}`,
    );
  }
}

/** In one form for each address. */
export function urlOf({ isHttps, host, port, path }: SiteAddress): string {
  const origin = new URL(`${isHttps ? "https" : "http"}://${host}:${port}`).origin;
  return (origin + path).replace(anyPreview, "NAME");
}

export function hasManyHosts({ host, hasPreviews }: SiteAddress): boolean {
  return hasPreviews && host.includes(anyPreview);
}

export function hasManyPaths({ path, hasPreviews }: SiteAddress): boolean {
  return hasPreviews && path.includes(anyPreview);
}

export function isIpAddress(host: string): boolean {
  return isIP(host.replace(/^\[|\]$/g, "")) !== 0;
}

/** The name that DNS and a certificate must have: a wildcard, if each preview has a host. */
export function certifiedName(address: SiteAddress): string {
  const wildcard = (label: string): string => (label.includes(anyPreview) ? "*" : label);
  return hasManyHosts(address) ? address.host.split(".").map(wildcard).join(".") : address.host;
}

/** A regular expression for a host or a path. Given a `group`, it captures the preview's name by that. */
export function patternOf(text: string, group?: string): string {
  // By its number, a character means nothing to the reader of the settings either.
  const byNumber = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const escaped = text.replace(/[\p{Cc}"\\${}]|([.*+?^()[\]|])/gu, (char: string, isOperator?: string): string =>
    isOperator ? `\\${char}` : byNumber(char),
  );
  return group === undefined ? escaped : escaped.replace(anyPreview, `(${group}[a-z0-9-]+)`);
}
