import { lines } from "../base/text.ts";
import { type Failure, type Verdict, withFailure, withWarnings } from "./finding.ts";
import type { Family } from "./resolver.ts";
import type { Visit } from "./visit.ts";

export interface FamilyVisit extends Visit {
  family: Family;
}

/** One verdict from the visits over IPv4 and IPv6. */
export function compareFamilies([four, six]: [FamilyVisit, FamilyVisit], base: URL): Visit {
  const [best, other] = rankOf(six) > rankOf(four) ? [six, four] : [four, six];
  return { ...best, verdict: compare(best, other, base), leak: best.leak ?? other.leak };
}

/** How much a visit says about the release. */
function rankOf({ verdict, isThisSite }: Visit): number {
  if (verdict.check !== "failed") return isThisSite ? 5 : 3;
  if (verdict.excuse) return verdict.excuse === "no-route" ? 0 : 1;
  return isThisSite ? 4 : 2;
}

function compare(best: FamilyVisit, other: FamilyVisit, base: URL): Verdict {
  const failure = other.verdict.check === "failed" ? other.verdict : undefined;
  if (failure?.excuse === "no-route") return best.verdict;
  if (failure?.excuse) return withWarnings(best.verdict, [describeExcused(other.family, failure, base)]);
  const failsAlone = failure !== undefined && best.verdict.check !== "failed";
  if (best.isThisSite && (!other.isThisSite || failsAlone)) return withFailure(best.verdict, oddFamily(other, base));
  // Nothing shows which of the two is the site.
  if (failsAlone) return { ...failure, problem: `Over IPv${other.family}: ${failure.problem}` };
  if (other.verdict.check === "live") return withWarnings(best.verdict, other.verdict.warnings);
  return best.verdict.check === "live" ? other.verdict : best.verdict;
}

function describeExcused(family: Family, { excuse, problem }: Failure, base: URL): string {
  if (excuse === "turned-away") return `The site could not be checked over IPv${family}. ${problem}`;
  return `${base.host} has an IPv${family} address that did not answer the runner. Browsers fall back to the other family. Unless the runner's network is at fault, check the firewall. ${cureFor(family, base)}`;
}

function oddFamily({ family, verdict, isThisSite, status }: FamilyVisit, base: URL): Failure {
  const what = isThisSite
    ? `a broken site at ${base}. Serve both families from the same block.`
    : `another site, or none, at ${base}${status ? ` (status ${status})` : ""}. ${cureFor(family, base)}`;
  // The advice for a wrong answer would mislead if that came from another site.
  const detail = verdict.check === "failed" && (isThisSite || !status) && `Over IPv${family}: ${verdict.problem}`;
  return { check: "failed", problem: lines(`Visitors on IPv${family} get ${what}`, detail), mayRollBack: false };
}

function cureFor(family: Family, { port, protocol }: URL): string {
  const where = protocol === "https:" ? `${port || 443} ssl` : port || 80;
  const [listen, record] = family === 6 ? [`[::]:${where}`, "AAAA"] : [where, "A"];
  return `Give the site's block "listen ${listen};" in nginx, or correct the host's ${record} record.`;
}
