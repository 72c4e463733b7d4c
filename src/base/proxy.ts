import { invalid } from "./outcome.ts";

const variables = ["HTTP_PROXY", "HTTPS_PROXY"] as const;
const schemes: readonly string[] = ["http:", "https:", "socks:", "socks5:"];

/** Refuses a proxy that no request could use, while there is still nothing to undo. */
export function checkProxies(): void {
  for (const name of variables) proxyFrom(name);
}

/** As for curl, the lower-case name wins, and the scheme may be left out. The value may hold a password. */
export function proxyFrom(name: (typeof variables)[number]): string | undefined {
  const source = name.toLowerCase() in process.env ? name.toLowerCase() : name;
  const value = process.env[source]?.trim();
  if (!value) return value;
  const url = value.includes("://") ? value : `http://${value}`;
  const problem = /^["']/.test(value) ? "is in quotes" : problemOf(URL.parse(url));
  if (!problem) return url;
  const cure = /^socks5h:/i.test(url)
    ? "Write socks5:// for socks5h://, or unset it."
    : "Write it as http://host:port or http://user:password@host:port, with the password percent-encoded, or unset it.";
  throw invalid(`${source} ${problem}, so pawl cannot use it to reach the site or GitLab. Nothing changed.\n${cure}`);
}

function problemOf(url: URL | null): string | undefined {
  if (!url || !/^([\w.-]+|\[.*\])$/.test(url.hostname)) return "is not a URL";
  if (!schemes.includes(url.protocol)) return "has another scheme than http, https or socks5";
  if (url.pathname.length > 1 || url.search || url.hash) return "goes on after its host and port";
  try {
    decodeURIComponent(`${url.username}:${url.password}`);
    return undefined;
  } catch {
    return "has a stray % in its user or password";
  }
}
