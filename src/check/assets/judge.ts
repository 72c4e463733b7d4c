import { lines, quote } from "../../base/text.ts";
import { type Expected, type Holds, type Pass, type Verdict, withWarnings, wrongAnswer } from "../finding.ts";
import type { HttpClient } from "../http.ts";
import type { Page } from "../page.ts";
import type { Site } from "../site.ts";
import { describeBorrowed, findBorrowed } from "./borrowed.ts";
import { type Explained, explain } from "./cause.ts";
import { type Asset, assetsOf } from "./list.ts";
import { type Fault, load } from "./load.ts";

export interface Visiting {
  client: HttpClient;
  page: Page;
  site: Site;
  expected: Expected;
  holds: Holds;
  signal: AbortSignal;
}

const faultsShown: number = 5;

/** Fails if the page lacks a script or stylesheet that it needs, and warns of any other that does not load. */
export async function checkAssets(visiting: Visiting, proof: Pass): Promise<Verdict> {
  const { client, page, site, expected, holds, signal } = visiting;
  const assets = assetsOf(page);
  const borrowing = findBorrowed(assets, expected, site.base, holds);
  const loaded = await Promise.all(assets.map((asset: Asset) => load(client, asset, page, signal)));
  const failed = loaded.filter((fault): fault is Fault => fault !== undefined);
  const borrowed = (await borrowing).filter((asset: Asset): boolean => !loaded[assets.indexOf(asset)]);
  const pass = withWarnings(proof, borrowed.length > 0 ? [describeBorrowed(borrowed)] : []);
  if (failed.length === 0) return pass;
  const faults = await Promise.all(failed.map((fault: Fault) => explain(fault, site.base, holds)));
  const sure = faults.filter(({ kind }: Fault): boolean => kind !== "unsure");
  const loadsNone = assets.length > 1 && sure.length === assets.length;
  const vital = faults.filter(({ breaksPage }: Explained): boolean => breaksPage);
  if (vital.length === 0 && !loadsNone) {
    const what = `${faults.length} of ${assets.length} scripts and stylesheets of the page did not load.`;
    return withWarnings(pass, [lines(what, ...listByCause(faults))]);
  }
  const what = loadsNone
    ? `${page.asked} loads none of its own scripts and stylesheets.`
    : `${page.asked} is broken: a script or stylesheet that it needs does not load.`;
  // A dead script of no weight must not undo a release whose real trouble is the web server's.
  const mayRollBack = (vital.length > 0 ? vital : faults).some((fault: Explained): boolean => fault.mayRollBack);
  return { ...wrongAnswer(lines(what, ...listByCause(loadsNone ? faults : vital))), mayRollBack };
}

function listByCause(faults: readonly Explained[]): string[] {
  return [...new Set(faults.map(({ cause }: Explained): string => cause))].map((cause: string): string => {
    const all = faults.filter((fault: Explained): boolean => fault.cause === cause);
    const shown = all
      .slice(0, faultsShown)
      .map(({ asset, got }: Fault): string => `${quote(asset.url.pathname)} (${got})`);
    const more = all.length > shown.length ? `, and ${all.length - shown.length} more` : "";
    return `  ${shown.join(", ")}${more}: ${cause}`;
  });
}
