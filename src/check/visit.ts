import { createHash, hash } from "node:crypto";
import { type Dispatcher, interceptors, request } from "undici";
import { createAgent } from "../base/http-agent.ts";
import { errorText } from "../base/text.ts";
import type { Site } from "./site.ts";

export type Visit =
  { check: "live" } | { check: "cached"; headers: string } | { check: "failed"; problem: string; answered?: true };

/** What the server said of its live release. */
export interface Expected {
  live?: string | undefined;
  marker?: string | undefined;
  marker_body?: string | undefined;
  /** The SHA-256 of the checked page's file, in this release and in the one that it replaced. */
  page?: string | undefined;
  previous_page?: string | undefined;
}

interface Page {
  status: number;
  sha256: string;
  headers: Dispatcher.ResponseData["headers"];
}

const cacheHeader: RegExp = /^(age|cache-control|expires|etag|last-modified|via|server)$|cache/;
const endlessRedirects: string = "The redirects do not end. Look for a loop, or a login page that needs a cookie.";

/** Asks for what a visitor would get, with nothing that would get past a cache. */
export class Visitor {
  private dispatcher: Dispatcher | undefined;

  constructor(private readonly site: Site) {}

  async visit(expected: Expected, milliseconds: number): Promise<Visit> {
    const { base, page: pageUrl } = this.site;
    const signal = AbortSignal.timeout(milliseconds);
    const markerUrl = expected.marker ? new URL(encodeURIComponent(expected.marker), base) : undefined;
    try {
      const [page, marker] = await Promise.all([this.get(pageUrl, signal), markerUrl && this.get(markerUrl, signal)]);
      const problem = statusProblem(page, pageUrl) ?? (marker && markerProblem(marker, expected, base));
      if (problem) return { check: "failed", problem, answered: true };
      if (page.sha256 !== expected.previous_page || page.sha256 === expected.page) return { check: "live" };
      const headers = Object.entries(page.headers).filter(([name]): boolean => cacheHeader.test(name));
      return { check: "cached", headers: headers.map(([name, value]): string => `  ${name}: ${value}`).join("\n") };
    } catch (error) {
      return { check: "failed", problem: networkProblem(error, base) };
    }
  }

  private async get(url: URL, signal: AbortSignal): Promise<Page> {
    // undici drops the password when a redirect leaves the origin.
    this.dispatcher ??= createAgent(this.site.ca).compose(interceptors.redirect({ maxRedirections: 10 }));
    const headers = {
      "user-agent": `pawl/${VERSION}`,
      accept: "text/html,*/*",
      authorization: this.site.authorization,
    };
    const response = await request(url, { dispatcher: this.dispatcher, signal, headers });
    const sum = createHash("sha256");
    for await (const piece of response.body) sum.update(piece);
    return { status: response.statusCode, sha256: sum.digest("hex"), headers: response.headers };
  }
}

function statusProblem({ status }: Page, url: URL): string | undefined {
  if (status >= 200 && status < 300) return undefined;
  const cures: Record<number, string> = {
    401: "Set PAWL_CHECK_AUTH to USER:PASSWORD. It is not sent along a redirect to another origin.",
    403: "Check that the web server can enter the root (pawl doctor), or use --check-path if there is no front page.",
    404: "Check that the web server serves the root's current, or use --check-path if there is no front page.",
  };
  return `HTTP status ${status} from ${url}. ${cures[status] ?? (status < 400 ? endlessRedirects : "Look at the web server's error log.")}`;
}

function markerProblem({ status, sha256 }: Page, expected: Expected, base: URL): string | undefined {
  const isOk = status >= 200 && status < 300;
  if (isOk && sha256 === hash("sha256", `${expected.marker_body}\n`)) return undefined;
  const answer = isOk ? "another body, such as a fallback page" : `status ${status}`;
  return `Wrong content: ${base} does not serve ${expected.live}. Its marker, ${expected.marker}, gave ${answer}. Check that this URL is served from the root's current. Another --web-root needs a new pipeline.`;
}

function networkProblem(error: unknown, { host }: URL): string {
  const { code = "", name = "" } = error as { code?: string | number; name?: string };
  const text = errorText(error).trim() || String(code);
  if (/^(ENOTFOUND|EAI_)/.test(String(code))) return `DNS lookup failed (${text}). Check the URL and the DNS record.`;
  if (/CERT|TLS|SSL|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^EPROTO$/.test(String(code))) {
    return `TLS failed with ${host} (${code}: ${text}). Check its certificate; for a private CA, use --check-ca.`;
  }
  if (name.endsWith("TimeoutError")) {
    return `No answer in time from ${host}. Check the firewall and any proxy, or raise --check-timeout.`;
  }
  if (text.startsWith("Redirect loop")) return `${host} redirects to itself. ${endlessRedirects}`;
  return `No connection to ${host} (${text}). Check the URL, the web server and any proxy.`;
}
