// Setup's own requests for the site, from the user's machine.
import { lookup } from "node:dns";
import { errorText, lines } from "../../base/text.ts";
import { blockWords } from "../../check/block.ts";
import { type Answer, HttpClient } from "../../check/http.ts";
import type { Site } from "../../check/site.ts";
import { type Finding, ok, warning } from "../../report/doctor.ts";
import { anyPreview, certifiedName } from "../../web/address.ts";
import type { SetupOptions } from "../options.ts";

export function visit(site: Site, url: URL): Promise<Answer | Error> {
  const question = { signal: AbortSignal.timeout(10_000), maxBytes: 1000 };
  return new HttpClient(site, lookup).get(url, question);
}

/** What came in place of this server's answer, and the cure. */
export function describeMiss(
  answer: Answer | Error,
  { hostname, port, protocol }: URL,
  name: string = hostname,
): string {
  const byDns = `Point the DNS records of ${name} at this server`;
  if (!(answer instanceof Error))
    return `Another server or site answers there, with status ${answer.status}. ${byDns}.`;
  const { code = "" } = answer as NodeJS.ErrnoException;
  if (/^(ENOTFOUND|EAI_)/.test(code)) return `DNS has no address for it. ${byDns}.`;
  const byFirewall = `open port ${port || (protocol === "https:" ? 443 : 80)} in its firewall`;
  return `Asking it failed: ${errorText(answer) || code}. ${byDns}, and ${byFirewall}.`;
}

/** Whether a visitor reaches a block of pawl's at the URL. */
export async function askUrl({ site, url, address }: SetupOptions, isReady: boolean): Promise<Finding> {
  if (!isReady) return warning("url", `${url} was not asked, since a step is left for you.`);
  const answer = await visit(site, site.page);
  if (answer instanceof Error || blockWords(answer).length === 0) {
    const miss = describeMiss(answer, site.base, certifiedName(address)).replaceAll(anyPreview, "NAME");
    return warning("url", lines(`${url} does not reach the site's block yet.`, miss));
  }
  return ok("url", `${url} reaches the block, which answers with status ${answer.status}.`);
}
