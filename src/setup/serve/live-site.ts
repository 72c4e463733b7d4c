// A block must not break the root's own site, if that is live.
import { lookup } from "node:dns/promises";
import { lines, quote, shellWord } from "../../base/text.ts";
import { isWithin } from "../../release/layout.ts";
import { anyPreview, urlOf } from "../../web/address.ts";
import { type Block, servedPath } from "../../web/block.ts";
import { words } from "../facts.ts";
import type { Machine } from "../machine.ts";
import type { SetupOptions } from "../options.ts";
import type { SetupRecord } from "../record.ts";
import type { Obstacle } from "./obstacles.ts";

/** Another URL ends the last one, so it must be meant, and must work. From HTTP to HTTPS nothing ends. */
export async function objectToMove(machine: Machine, { address, serve }: SetupOptions): Promise<Obstacle | undefined> {
  const last = machine.web.ownFile?.choices?.url;
  const url = urlOf(address);
  const isLive = machine.place.hasCurrent || address.hasPreviews;
  if (last === undefined || !isLive || url === last || url === last.replace(/^http:/, "https:")) return undefined;
  const what = `The site is served at ${last}, which would end, and --url is ${url}.`;
  if (!serve) return refuse(what, "Correct --url or, to move the site, give --serve too.");
  const lastHost = URL.parse(last.replace("NAME", anyPreview))?.hostname ?? "";
  const [next, ...known] = await Promise.all([address.host, lastHost, machine.address.name].map(addressesOf));
  if (address.host === lastHost || next?.some((own: string): boolean => known.flat().includes(own))) return undefined;
  return refuse(what, "That host does not lead to this server. Correct --url, or point its DNS records here first.");
}

async function addressesOf(host: string): Promise<string[]> {
  const found = await lookup(host.replace(/^\[|\]$/g, ""), { all: true }).catch((): never[] => []);
  return found.map(({ address }): string => address);
}

/** For a block with another kind or web root than the last: whether it would expose the live release, or miss its page. */
export async function objectToLayout(
  machine: Machine,
  block: Block,
  { checkPath }: SetupOptions,
  record: SetupRecord,
): Promise<Obstacle | undefined> {
  const { admin, user, root, web, liveWebRoot } = machine;
  const { kind, webRoot = ".", address } = block;
  const last = web.ownFile?.choices;
  if (address.hasPreviews || (last?.kind === kind && last.webRoot === block.webRoot)) return undefined;
  if (liveWebRoot !== undefined && !isWithin(webRoot, liveWebRoot)) {
    return refuse(
      `The live release has the web root ${quote(liveWebRoot)}, so serving ${quote(webRoot)} would make its other files public.`,
      `Give --web-root ${shellWord(liveWebRoot)}. To change it, first publish a release with the new one.`,
    );
  }
  if (record.isDryRun && !machine.account) return undefined;
  const facts = await admin.run("inspect_live", user, root, webRoot);
  if (!facts.is_live) return undefined;
  const pages = words(facts.front_pages);
  if (!checkPath && !pages.some((name: string): boolean => kind === "php" || name !== "index.php")) {
    return refuse(
      `The live release has no front page for --serve ${kind} in ${quote(servedPath(block))}.`,
      "Check --serve and --web-root, or publish a release that fits them first. A site with no front page needs --check-path.",
    );
  }
  if (kind === "static" && facts.untold_app) {
    record.leave("If the live site is a single-page app, its routes are 404 until this pawl has published it once.");
  }
  return undefined;
}

function refuse(what: string, cure: string): Obstacle {
  return { why: lines(`${what} Setup left nginx as it is.`, cure), outcome: "refused" };
}
