import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../base/log.ts";
import type { Site } from "./site.ts";
import type { Expected, Visit } from "./visit.ts";

export type Finding = Visit | { check: "superseded" };

/** Loads the HTTP client while the server is being waited for. */
export function warmUpCheck(site: Site | undefined): void {
  if (site) setImmediate((): void => void import("./visit.ts"));
}

/** Polls the site until it serves the reply's live release, another switch has come first, or the time is up. */
export async function checkSite(
  site: Site,
  expected: Expected,
  isSuperseded?: () => Promise<boolean>,
): Promise<Finding> {
  const visitor = new (await import("./visit.ts")).Visitor(site);
  const deadline = performance.now() + site.timeout * 1000;
  let last: Visit | undefined;
  for (let pause = 100; ; pause = Math.min(pause * 2, 2000)) {
    const visit = await visitor.visit(expected, Math.max(5000, Math.ceil(deadline - performance.now())));
    // A cache may refresh itself behind the first request, so one stale page is no verdict.
    if (visit.check === "live" || (visit.check === "cached" && last?.check === "cached")) return visit;
    if (visit.check === "failed" && (await isSuperseded?.())) return { check: "superseded" };
    if (performance.now() >= deadline) return visit;
    if (!last && visit.check === "failed")
      log.info(`Waiting up to ${site.timeout} s for ${site.base} to serve ${expected.live}.`);
    last = visit;
    await sleep(Math.min(pause, deadline - performance.now()));
  }
}

export function describeFinding(finding: Finding, site: Site): string {
  switch (finding.check) {
    case "live":
      return `${site.base} serves it.`;
    case "superseded":
      return "Another switch replaced it before the check could see it.";
    case "failed":
      return `The check failed. ${finding.problem}`;
    case "cached":
      return `warning: ${site.page} is still the previous release's page, from a cache. Purge it, or give pages Cache-Control: no-cache.\n${finding.headers}`;
  }
}
