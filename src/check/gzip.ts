import { hash } from "node:crypto";
import { lines, quote } from "../base/text.ts";
import { askAside } from "./ask.ts";
import type { Visiting } from "./assets/judge.ts";
import { type Verdict, withWarnings } from "./finding.ts";
import { isGzipped } from "./http.ts";
import { limits } from "./limits.ts";

/** A web server may send the build's own .gz in a page's place, and that may be left from another build. */
export async function blameStaleGzip(visiting: Visiting, verdict: Verdict): Promise<Verdict> {
  const { page, site, expected, holds } = visiting;
  const file = `${site.pageFile}.gz`;
  if (!expected.page || page.isLiveFile || !isGzipped(page) || !(await holds(file))) return verdict;
  const cause = `The page that browsers get is not the release's ${quote(site.pageFile)}. The likely cause is its ${quote(file)}: build that anew, or leave it out.`;
  if (verdict.check === "failed") return { ...verdict, problem: lines(verdict.problem, cause) };
  if (verdict.check === "cached") return { ...verdict, headers: lines(verdict.headers, cause) };
  return (await isPlainPageLive(visiting)) ? withWarnings(verdict, [cause]) : verdict;
}

/** False where something rewrites every page, as a CDN may. */
async function isPlainPageLive({ client, site, expected, signal }: Visiting): Promise<boolean> {
  const plain = await askAside(client, site.page, signal, { maxBytes: limits.pageBytes });
  return plain !== undefined && hash("sha256", plain.body) === expected.page;
}
