import { quote } from "../base/text.ts";
import { blockWords } from "./block.ts";
import { type Expected, type Failure, type Pass, passed, wrongAnswer, wrongSettings } from "./finding.ts";
import { type Answer, isOk, isSamePath } from "./http.ts";
import { isStale, type Page } from "./page.ts";
import { challengeFailure, describeRoute, describeSender, frontPageCure, gatewayFailure } from "./problems.ts";
import type { Site } from "./site.ts";

const denialCures: string =
  "Let the web server serve pawl-*.txt, or have the page checked for a text of each release with --check-body.";

export function isMarker(answer: Answer | Error | undefined, { marker_body }: Expected): boolean {
  return (
    answer !== undefined && !(answer instanceof Error) && isOk(answer) && String(answer.body) === `${marker_body}\n`
  );
}

/** The marker was asked for in vain, and not because an app took the request to one of its pages, such as a login. */
export function isMarkerMissing(answer: Answer | Error | undefined, expected: Expected): boolean {
  if (answer === undefined || isMarker(answer, expected)) return false;
  return answer instanceof Error || !isOk(answer) || isSamePath(answer.asked, answer.url);
}

/** The proof by the marker, for a page that answered. */
export function proveByMarker(marker: Answer | Error, page: Page, expected: Expected, site: Site): Pass | Failure {
  const denied = (how: string): Failure =>
    wrongSettings(`The page answers, but the release's marker, ${expected.marker}, is denied: ${how} ${denialCures}`);
  if (marker instanceof Error) return denied(`it got no answer (${marker.message}).`);
  if (isMarker(marker, expected)) {
    const limit = hasCode(page, expected, site) ? " That shows its files are served, not that its code runs." : "";
    const proof = `${site.base} serves it: its marker is there.${limit}`;
    return passed(proof + (page.hasLeftSite ? describeRoute(page) : ""));
  }
  const intercepted = challengeFailure(marker) ?? gatewayFailure(marker);
  if (intercepted) return intercepted;
  const answer = describeAnswer(marker);
  // Some settings deny a file with 404. That shows only if the page has changed to this release's.
  const hasChanged = page.isLiveFile && !page.isPreviousFile && expected.previous_page !== undefined;
  if (marker.status === 401 || marker.status === 403 || hasChanged) return denied(`it ${answer}`);
  const fail = isMarkerMissing(marker, expected) ? wrongSettings : wrongAnswer;
  return fail(
    `Wrong content: ${site.base} does not serve ${expected.live}. Its marker, ${expected.marker}, ${answer} ${cureOf(page, expected, site)}`,
  );
}

/** A block of pawl's says whether it runs code. Behind any other, code made a page that is no file of the release. */
function hasCode(page: Page, expected: Expected, site: Site): boolean {
  const words = blockWords(page);
  if (words.length > 0) return words.includes("php");
  return expected.page === undefined || site.pageFile.endsWith(".php");
}

function describeAnswer(marker: Answer): string {
  if (!isOk(marker)) return `gave status ${marker.status}.${describeRoute(marker)}${describeSender(marker)}`;
  if (isSamePath(marker.asked, marker.url)) return "gave another body, such as a fallback page.";
  return `was redirected to ${quote(marker.url.pathname)}, which may be a login.`;
}

function cureOf(page: Page, expected: Expected, site: Site): string {
  const fromCurrent = "Check that this URL is served from the root's current.";
  if (isStale(page)) return fromCurrent;
  if (expected.page) return `${fromCurrent} If it is, the marker is denied. ${denialCures}`;
  if (expected.frontPageHint)
    return `An app that serves no files needs --check-body. ${frontPageCure(expected.frontPageHint)}`;
  return `${fromCurrent} The web root has no ${quote(site.pageFile)}: an app that serves no files needs --check-body, and a subdirectory that is served needs --web-root. Either takes a new pipeline.`;
}
