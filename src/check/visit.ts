import { checkAssets, type Visiting } from "./assets/judge.ts";
import { isUnpublished } from "./block.ts";
import {
  type Expected,
  type Failure,
  type Holds,
  type Pass,
  passed,
  type Verdict,
  withWarnings,
  wrongAnswer,
  wrongSettings,
} from "./finding.ts";
import { blameStaleGzip } from "./gzip.ts";
import type { Answer, HttpClient } from "./http.ts";
import { askForRootFiles, findLeak, type Leak } from "./leak.ts";
import { limits } from "./limits.ts";
import { isMarker, isMarkerMissing, proveByMarker } from "./marker.ts";
import { networkFailure } from "./network.ts";
import { isStale, type Page, readPage } from "./page.ts";
import { challengeFailure } from "./problems.ts";
import { type Site, urlOf } from "./site.ts";
import { isRefusal, statusFailure } from "./status.ts";
import { proveByStatus, proveByText } from "./text.ts";
import { warningsOfHints } from "./trials/hinted.ts";
import { judgeTrials, runTrials, type Tried } from "./trials/run.ts";
import { blameNewWebRoot, findPublicFile, findWrongRoot } from "./web-root.ts";

export interface Visit {
  verdict: Verdict;
  /** Something in the answers could only come from this root, even if the verdict is a failure. */
  isThisSite: boolean;
  leak?: Leak | undefined;
  /** The page's, if it answered. */
  status?: number | undefined;
}

const cacheHeader: RegExp = /^(age|cache-control|expires|etag|last-modified|via|server)$|cache/;

/** When all is well, a visit is two rounds of requests: all that is known beforehand, and then the page's assets. */
export class Visitor {
  constructor(
    private readonly client: HttpClient,
    private readonly site: Site,
    private readonly expected: Expected,
    private readonly holds: Holds,
  ) {}

  async visit(signal: AbortSignal): Promise<Visit> {
    const { site, expected, client } = this;
    const markerUrl = markerOf(expected, site);
    const page = client.get(site.page, { signal, maxBytes: limits.pageBytes, headers: { "accept-encoding": "gzip" } });
    const marker = markerUrl && client.get(markerUrl, { signal, maxBytes: limits.fileBytes });
    const rootFiles = askForRootFiles(client, site.base, signal);
    const publicFile = findPublicFile(client, site, expected, signal);
    const trials = runTrials(client, site, expected, signal);
    const answer = await page;
    const { verdict, isThisSite } = await this.judge(answer, await marker, trials, signal);
    const mayBeWrongRoot = verdict.check === "failed" && verdict.answered && !isMarker(await marker, expected);
    const wrongRoot = mayBeWrongRoot ? await findWrongRoot(client, site, expected, signal) : undefined;
    const outside = await publicFile;
    const leak =
      findLeak(await rootFiles, answer, expected, site.base) ??
      (outside ? { ...outside, isAtUrl: wrongRoot !== undefined } : wrongRoot);
    const status = answer instanceof Error ? undefined : answer.status;
    const isUnexplained = mayBeWrongRoot && !leak && !isRefusal(status);
    return {
      verdict: isUnexplained ? blameNewWebRoot(verdict, expected) : verdict,
      isThisSite: isThisSite || isMarker(await marker, expected),
      leak,
      status,
    };
  }

  private async judge(
    answer: Answer | Error,
    marker: Answer | Error | undefined,
    trials: Promise<Tried[]>,
    signal: AbortSignal,
  ): Promise<Visit> {
    const { site, expected, client } = this;
    if (answer instanceof Error) {
      const isAppAsked = expected.check_body ? !client.isStuckAtProxy : isMarker(marker, expected);
      return { verdict: networkFailure(answer, site.base, isAppAsked), isThisSite: false };
    }
    if (isUnpublished(answer) && !expected.live) {
      return { verdict: passed(`${site.base} answers that nothing is published yet.`), isThisSite: true };
    }
    const isElsewhere = isMarkerMissing(marker, expected);
    const failure = challengeFailure(answer) ?? statusFailure(answer, expected, site, isElsewhere);
    if (failure) return { verdict: failure, isThisSite: false };
    const page = await readPage(answer, expected, signal);
    const proof = emptyPage(page, site, isElsewhere) ?? this.prove(page, marker);
    const hasText = proof.check === "live" && Boolean(expected.check_body);
    const isThisSite = hasText || page.isLiveFile || page.isPreviousFile;
    // Another site's page, such as a login, says nothing of this one's cache or assets.
    if (page.hasLeftSite || (proof.check === "failed" && isElsewhere)) return { verdict: proof, isThisSite };
    const visiting = { client, page, site, expected, holds: this.holds, signal };
    const verdict = proof.check === "failed" ? proof : await judgeContent(visiting, proof, trials);
    return { verdict: await blameStaleGzip(visiting, verdict), isThisSite };
  }

  private prove(page: Page, marker: Answer | Error | undefined): Pass | Failure {
    const { site, expected } = this;
    if (expected.check_body) return proveByText(page, expected.check_body, expected);
    if (marker) return proveByMarker(marker, page, expected, site);
    return expected.live ? proveByStatus(page, expected.previous_check_body) : passed(`${site.base} answers.`);
  }
}

async function judgeContent(visiting: Visiting, proof: Pass, trials: Promise<Tried[]>): Promise<Verdict> {
  const { page, expected } = visiting;
  if (isStale(page)) return cachedPage(page);
  const withAssets = await checkAssets(visiting, proof);
  return withWarnings(judgeTrials(await trials, page, withAssets), warningsOfHints(expected, page));
}

/** A text takes the marker's place. A release that returns in place of one with a text may never have served its marker. */
function markerOf({ marker, check_body, previous_check_body, returned }: Expected, { base }: Site): URL | undefined {
  if (!marker || check_body || (returned && previous_check_body)) return undefined;
  return urlOf(marker, base);
}

function emptyPage(page: Page, site: Site, isElsewhere: boolean): Failure | undefined {
  if (!page.html || page.source.trim() || page.hasLeftSite || site.isPageNamed) return undefined;
  // An empty page that is not this release's leaves it to the marker to say what is wrong.
  if (isElsewhere && !page.isLiveFile) return undefined;
  const meant = "If it is meant to be empty, name it with --check-path.";
  // Going back would make a stale page live again.
  return isStale(page)
    ? wrongSettings(`${page.asked} is still the empty page of the release before. Purge any cache. ${meant}`)
    : wrongAnswer(`${page.asked} is an empty HTML page. Check the build, and any app's error log. ${meant}`);
}

function cachedPage({ headers }: Page): Verdict {
  const shown = Object.entries(headers).filter(([name]): boolean => cacheHeader.test(name));
  return { check: "cached", headers: shown.map(([name, value]): string => `  ${name}: ${value}`).join("\n") };
}
