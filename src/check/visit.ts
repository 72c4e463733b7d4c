import { checkAssets } from "./assets.ts";
import { type Expected, type Failure, type Pass, type Verdict, wrongAnswer } from "./finding.ts";
import { type Answer, HttpClient } from "./http.ts";
import { askForRootFiles, findLeak, type Leak } from "./leak.ts";
import { limits } from "./limits.ts";
import { proveByMarker } from "./marker.ts";
import { isStale, type Page, readPage } from "./page.ts";
import { challengeFailure, networkFailure, statusFailure } from "./problems.ts";
import type { Site } from "./site.ts";
import { proveByStatus, proveByText } from "./text.ts";

export interface Visit {
  verdict: Verdict;
  leak: Leak | undefined;
}

const cacheHeader: RegExp = /^(age|cache-control|expires|etag|last-modified|via|server)$|cache/;

/** One visit is two rounds of requests: the page, the marker and the root's files, and then the page's assets. */
export class Visitor {
  private readonly client: HttpClient;

  constructor(
    private readonly site: Site,
    private readonly expected: Expected,
  ) {
    this.client = new HttpClient(site);
  }

  async visit(signal: AbortSignal): Promise<Visit> {
    const { site, expected, client } = this;
    const get = (url: URL, maxBytes: number): Promise<Answer | Error> =>
      client.get(url, { signal, maxBytes }).catch((error: Error): Error => error);
    const markerUrl = markerOf(expected, site);
    const page = get(site.page, limits.pageBytes);
    const marker = markerUrl && get(markerUrl, limits.fileBytes);
    const rootFiles = askForRootFiles(client, site.base, signal);
    const verdict = await this.judge(await page, await marker, signal).catch(
      (error: unknown): Failure => networkFailure(error, site.base),
    );
    return { verdict, leak: findLeak(await rootFiles, await page, expected, site.base) };
  }

  private async judge(
    answer: Answer | Error,
    marker: Answer | Error | undefined,
    signal: AbortSignal,
  ): Promise<Verdict> {
    if (answer instanceof Error) throw answer;
    const { site, expected } = this;
    const hint = site.isPageNamed ? undefined : expected.frontPageHint;
    const failure = challengeFailure(answer) ?? statusFailure(answer, hint);
    if (failure) return failure;
    const page = await readPage(answer, expected, signal);
    if (page.html && !page.source.trim() && !page.hasLeftSite && !site.isPageNamed) return emptyPage(page);
    const proof = this.prove(page, marker);
    // Another site's page, such as a login, says nothing of this one's cache or assets.
    if (proof.check === "failed" || page.hasLeftSite) return proof;
    if (isStale(page)) return cachedPage(page);
    return checkAssets(this.client, page, proof, signal);
  }

  private prove(page: Page, marker: Answer | Error | undefined): Pass | Failure {
    const { site, expected } = this;
    if (expected.check_body) return proveByText(page, expected.check_body, expected);
    if (marker) return proveByMarker(marker, page, expected, site);
    return proveByStatus(page, expected.previous_check_body);
  }
}

/** A text takes the marker's place. A release that returns in place of one with a text may never have served its marker. */
function markerOf({ marker, check_body, previous_check_body, returned }: Expected, { base }: Site): URL | undefined {
  if (!marker || check_body || (returned && previous_check_body)) return undefined;
  return new URL(encodeURIComponent(marker), base);
}

function emptyPage(page: Page): Failure {
  const { asked } = page;
  const meant = "If it is meant to be empty, name it with --check-path.";
  if (!isStale(page)) {
    return wrongAnswer(`${asked} is an empty HTML page. Check the build, and any app's error log. ${meant}`);
  }
  // Going back would make that page live again.
  const problem = `${asked} is still the empty page of the release before. Purge any cache. ${meant}`;
  return { ...wrongAnswer(problem), mayRollBack: false };
}

function cachedPage({ headers }: Page): Verdict {
  const shown = Object.entries(headers).filter(([name]): boolean => cacheHeader.test(name));
  return { check: "cached", headers: shown.map(([name, value]): string => `  ${name}: ${value}`).join("\n") };
}
