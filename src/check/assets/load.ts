import { errorText, quote } from "../../base/text.ts";
import { type Answer, type HttpClient, isHtml, isOk } from "../http.ts";
import { limits, sideSignal } from "../limits.ts";
import type { Page } from "../page.ts";
import { challengerOf, isTurnedAway } from "../problems.ts";
import type { Asset } from "./list.ts";
import { isTypeRefused, typeOf } from "./types.ts";

/** An asset that did not load. An `unsure` one may load for visitors. */
export interface Fault {
  asset: Asset;
  kind: "unsure" | "missing" | "error" | "type";
  /** What came in its place. */
  got: string;
}

export async function load(
  client: HttpClient,
  asset: Asset,
  page: Page,
  visit: AbortSignal,
): Promise<Fault | undefined> {
  if (asset.barrier) return { asset, kind: "missing", got: `at ${quote(asset.url.origin)}` };
  const answer = await client.get(asset.url, {
    signal: sideSignal(visit),
    maxBytes: limits.assetBytes,
    readsOnlyHtml: true,
    // Not HEAD, which some apps answer with 404. The referer gets past a guard against hotlinking.
    headers: { accept: "*/*", range: `bytes=0-${limits.assetBytes - 1}`, referer: page.url.origin + page.url.pathname },
    follows: (from: URL, to: URL): boolean => to.origin === from.origin,
  });
  const fault = (kind: Fault["kind"], got: string): Fault => ({ asset, kind, got });
  if (answer instanceof Error) return fault("unsure", errorText(answer));
  const { status, headers } = answer;
  if (isTurnedAway(answer)) return fault("unsure", challengerOf(answer) ? "a bot challenge" : `status ${status}`);
  if (isOk(answer)) {
    if (isPage(answer, page)) return fault("missing", "an HTML page");
    const isStandard = page.html?.isStandard === true || typeOf(page) !== "text/html";
    if (!isTypeRefused(asset.kind, answer, isStandard)) return undefined;
    return fault("type", typeOf(answer) ? `type ${quote(typeOf(answer))}` : "no type");
  }
  // Another origin is not asked, and an empty file has no first byte.
  const target = typeof headers.location === "string" ? URL.parse(headers.location, answer.url.href) : null;
  if ((target && target.origin !== answer.url.origin) || status === 416) return undefined;
  return fault(status >= 500 ? "error" : "missing", `status ${status}`);
}

/** The type alone does not tell: PHP calls a script that it writes text/html, and browsers run that. */
function isPage(answer: Answer, page: Page): boolean {
  const { body } = answer;
  if (!isHtml(answer) || body.length === 0) return false;
  return /^\s*</.test(String(body)) || body.equals(page.body.subarray(0, body.length));
}
