import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../base/log.ts";
import { lines } from "../base/text.ts";
import type { Expected, Finding, Holds } from "./finding.ts";
import type { Site } from "./site.ts";
import type { Visit } from "./visit.ts";

export { describeFinding, type Finding } from "./finding.ts";

/** What the check may ask the servers, once something has gone wrong. */
export interface Questions {
  holds?: Holds;
  isSuperseded?: () => Promise<boolean>;
}

/** In milliseconds. The first visit gets its time even under a shorter --check-timeout. */
const times = { firstVisit: 5000, firstPause: 100, longestPause: 2000 } as const;

/** Loads the HTTP client and the HTML parser while the server is being waited for. */
export function warmUpCheck(site: Site | undefined): void {
  if (site) setImmediate((): void => void import("./families.ts"));
}

/** Polls the site until it serves the live release, another switch has come first, or the time is up. */
export async function checkSite(
  site: Site,
  expected: Expected,
  { holds = async (): Promise<boolean> => false, isSuperseded }: Questions = {},
): Promise<Finding> {
  const visitor = new (await import("./families.ts")).Families(site, expected, holds);
  const deadline = performance.now() + site.timeout * 1000;
  const timeLeft = (): number => Math.max(0, Math.ceil(deadline - performance.now()));
  let before: Visit | undefined;
  let visit = await visitor.visit(AbortSignal.timeout(Math.max(times.firstVisit, timeLeft())));
  for (let pause: number = times.firstPause; !isFinal(visit, before); pause *= 2) {
    const hasFailed = visit.verdict.check === "failed";
    if (hasFailed && (await isSuperseded?.())) return withLeak({ check: "superseded" }, visit);
    if (timeLeft() < times.firstPause) break;
    if (hasFailed && !before) {
      log.info(`Waiting up to ${site.timeout} s for ${site.base} to serve ${expected.live}.`, {
        event: "check-waiting",
        live: expected.live,
        seconds: site.timeout,
      });
    }
    await sleep(Math.min(pause, times.longestPause, timeLeft() / 2));
    const signal = AbortSignal.timeout(timeLeft());
    const next = await visitor.visit(signal);
    // A visit that the deadline cut short says less than the whole one before it.
    if (signal.aborted) break;
    [before, visit] = [visit, next];
  }
  return withLeak(visit.verdict, visit);
}

function isFinal({ verdict, leak }: Visit, before: Visit | undefined): boolean {
  // A cache may refresh itself behind the first request, so one stale page is no verdict.
  if (verdict.check === "cached") return before?.verdict.check === "cached";
  return verdict.check === "live" || leak?.isAtUrl === true;
}

/** A leak fails any check. Rolling back cures one that a new web root caused, and a release that is broken too. */
function withLeak(finding: Finding, { leak }: Visit): Finding {
  if (!leak) return finding;
  const other = finding.check === "failed" && !leak.isAtUrl ? finding : undefined;
  const mayRollBack = Boolean(leak.mayRollBack || other?.mayRollBack);
  return { check: "failed", problem: lines(leak.problem, other?.problem), mayRollBack };
}
