import { addAbortListener } from "node:events";
import { compareFamilies, type FamilyVisit } from "./compare.ts";
import type { Expected, Holds } from "./finding.ts";
import { HttpClient } from "./http.ts";
import { limits, timeoutError } from "./limits.ts";
import { type Family, Resolver } from "./resolver.ts";
import type { Site } from "./site.ts";
import { type Visit, Visitor } from "./visit.ts";

interface Attempt {
  visit: Promise<FamilyVisit>;
  endIfIgnored: () => void;
}

/** Visits the site over IPv4 and, as soon as a look-up shows that it has both, over IPv6 at the same time. */
export class Families {
  private readonly resolver: Resolver = new Resolver();
  private readonly clients: Partial<Record<Family, HttpClient>> = {};

  constructor(
    private readonly site: Site,
    private readonly expected: Expected,
    private readonly holds: Holds,
  ) {}

  async visit(signal: AbortSignal): Promise<Visit> {
    const four = this.start(4, signal);
    await Promise.race([four.visit, this.resolver.foundBoth]);
    if (!this.resolver.hasFoundBoth) return four.visit;
    const six = this.start(6, signal);
    const visits = await Promise.all([hurryAfter(four, six), hurryAfter(six, four)]);
    return compareFamilies(visits, this.site.base);
  }

  private start(family: Family, signal: AbortSignal): Attempt {
    const client = this.clients[family] ?? new HttpClient(this.site, this.resolver.preferring(family));
    this.clients[family] = client;
    const ending = new AbortController();
    addAbortListener(signal, (): void => ending.abort(signal.reason));
    const visiting = new Visitor(client, this.site, this.expected, this.holds).visit(ending.signal);
    return {
      visit: visiting.then((visit: Visit): FamilyVisit => ({ ...visit, family })),
      endIfIgnored: (): void => {
        if (client.isIgnored) ending.abort(timeoutError());
      },
    };
  }
}

/** Gives one family's visit. If that reached the site, the other family has little time left to show that it does. */
async function hurryAfter(one: Attempt, other: Attempt): Promise<FamilyVisit> {
  const visit = await one.visit;
  const isExcused = visit.verdict.check === "failed" && visit.verdict.excuse !== undefined;
  if (!isExcused) setTimeout(other.endIfIgnored, limits.familyMilliseconds).unref();
  return visit;
}
