import type { Reference } from "../base/html.ts";
import { errorText, quote } from "../base/text.ts";
import { type Failure, type Pass, wrongAnswer } from "./finding.ts";
import { type Answer, type HttpClient, isHtml, isOk } from "./http.ts";
import { limits, sideSignal } from "./limits.ts";
import type { Page } from "./page.ts";
import { challengerOf } from "./problems.ts";

interface Fault {
  text: string;
  /** The site has no such file. Other faults may be the runner's alone. */
  isMissing: boolean;
}

/** Where Cloudflare, Akamai and Imperva serve the scripts that they add to a page. */
const addedByCdn: RegExp = /^\/(cdn-cgi\/|akam\/|_Incapsula_Resource)/;
const faultsShown: number = 5;

/** Lets a pass stand, with a warning for those of the page's scripts and stylesheets that fail, unless all are missing. */
export async function checkAssets(
  client: HttpClient,
  page: Page,
  pass: Pass,
  visit: AbortSignal,
): Promise<Pass | Failure> {
  const assets = ownAssets(page);
  const answers = await Promise.all(assets.map((url: URL) => faultOf(client, url, page, sideSignal(visit))));
  const faults = answers.filter((fault): fault is Fault => fault !== undefined);
  if (faults.length === 0) return pass;
  const shown = faults.slice(0, faultsShown).map(({ text }: Fault): string => text);
  const list = `${shown.join(", ")}${faults.length > shown.length ? `, and ${faults.length - shown.length} more` : ""}`;
  if (faults.length === assets.length && faults.every(({ isMissing }: Fault): boolean => isMissing)) {
    return wrongAnswer(
      `${page.asked} loads none of its own scripts and stylesheets: ${list}. Check that the build has them, and that its base path fits the URL.`,
    );
  }
  const warning = `${faults.length} of ${assets.length} scripts and stylesheets of the page did not load: ${list}.`;
  return { ...pass, warnings: [...pass.warnings, warning] };
}

function ownAssets(page: Page): URL[] {
  const assets = new Set<string>();
  for (const reference of page.html?.references ?? []) {
    const url = resolve(reference, page.url);
    if (url?.origin !== page.url.origin || addedByCdn.test(url.pathname)) continue;
    assets.add(url.origin + url.pathname + url.search);
    if (assets.size === limits.assets) break;
  }
  return Array.from(assets, (href: string): URL => new URL(href));
}

function resolve({ href, base = "" }: Reference, page: URL): URL | undefined {
  const url = URL.parse(href, (URL.parse(base, page.href) ?? page).href);
  return url?.protocol === page.protocol ? url : undefined;
}

async function faultOf(client: HttpClient, url: URL, page: Page, signal: AbortSignal): Promise<Fault | undefined> {
  const fault = (what: string, isMissing: boolean = false): Fault => ({
    text: `${quote(url.pathname)} (${what})`,
    isMissing,
  });
  let answer: Answer;
  try {
    answer = await client.get(url, {
      signal,
      maxBytes: 0,
      // Not HEAD, which some apps answer with 404. The referer gets past a guard against hotlinking.
      headers: { accept: "*/*", range: "bytes=0-0", referer: page.url.origin + page.url.pathname },
      follows: (from: URL, to: URL): boolean => to.origin === from.origin,
    });
  } catch (error) {
    return fault(errorText(error));
  }
  const { status } = answer;
  if (challengerOf(answer)) return fault("a bot challenge");
  if (isOk(answer)) return isHtml(answer) ? fault("an HTML page", true) : undefined;
  // A redirect that is left leads to another origin, which is not asked. An empty file has no first byte.
  if (answer.headers.location || status === 416) return undefined;
  const isTurnedAway = status === 401 || status === 429;
  return fault(`status ${status}`, status === 404 || (isHtml(answer) && !isTurnedAway));
}
