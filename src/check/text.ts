import prettyBytes from "pretty-bytes";
import { quote } from "../base/text.ts";
import { type Expected, type Failure, type Pass, passed, wrongAnswer } from "./finding.ts";
import { limits } from "./limits.ts";
import { hasText } from "./match.ts";
import { isStale, type Page, readingsOf } from "./page.ts";
import { describeRoute, gatewayFailure } from "./problems.ts";

const restart: string = "Check that the after-switch hook restarts the app and purges any cache.";
const nothingNew: string =
  "The release before had that text too, so this proves nothing new. Put the pipeline's id in the page and in --check-body.";

/** The proof by --check-body. */
export function proveByText(page: Page, text: string, { previous_check_body: previous }: Expected): Pass | Failure {
  const readings = readingsOf(page);
  const found = `${page.asked} has its text, ${quote(text)}.${describeRoute(page)}`;
  const wasThere = previous !== undefined && hasText([previous], text);
  if (!page.isPreviousFile && hasText(readings, text, wasThere ? previous : undefined)) {
    return passed(`${found} That shows the page comes from this release, if no other has that text.`);
  }
  // The old page's v2.0-rc1 must not pass for v2.0, unless this release's own file is that page.
  const isLonger = wasThere && !hasText([text], previous) && !page.isLiveFile;
  if (!isLonger && hasText(readings, text)) return passed(found, nothingNew);
  const isOld = previous !== undefined && hasText(readings, previous);
  return gatewayFailure(page) ?? wrongAnswer(describeMissing(page, text, isOld ? previous : undefined));
}

/** For a release with neither a text nor a marker to ask for. */
export function proveByStatus(page: Page, replaced: string | undefined): Pass | Failure {
  const proof = `${page.asked} answers with status ${page.status}. That does not show which release it serves.`;
  const isOld = replaced !== undefined && hasText(readingsOf(page), replaced);
  const warnings = isOld ? [`The page still has ${quote(replaced)}, the text of the release before. ${restart}`] : [];
  return passed(proof + describeRoute(page), ...warnings);
}

function describeMissing(page: Page, text: string, oldText: string | undefined): string {
  const part = page.isWhole ? "" : ` in its first ${prettyBytes(limits.pageBytes)}`;
  const missing = `Wrong content: ${page.asked} does not have the release's text, ${quote(text)}${part}.${describeRoute(page)}`;
  if (oldText !== undefined) return `${missing} It has ${quote(oldText)}, that of the release before. ${restart}`;
  if (isStale(page)) return `${missing} It is still the page of the release before. Purge any cache.`;
  return `${missing} The text must be in the page as it is sent, before any script runs. ${restart}`;
}
