import { quote } from "../base/text.ts";
import { isUnpublished } from "./block.ts";
import { type Expected, type Failure, wrongAnswer, wrongSettings } from "./finding.ts";
import { type Answer, isOk, isSamePath } from "./http.ts";
import { describeRoute, describeSender, frontPageCure, gatewayFailure } from "./problems.ts";
import type { Site } from "./site.ts";

/** Statuses that turn the runner away, whatever is live. */
const refusals: Record<number, string> = {
  401: "Set PAWL_CHECK_AUTH to USER:PASSWORD. It is not sent along a redirect to another origin.",
  407: "Put the proxy's USER:PASSWORD in HTTP_PROXY or HTTPS_PROXY.",
  429: "Let the runner past the limit on requests.",
};

const wrongPassword: string =
  "The user and password were sent, and refused. Correct them in PAWL_CHECK_AUTH or the URL.";

export function isRefusal(status: number | undefined): boolean {
  return status !== undefined && status in refusals;
}

/** For a page whose status is not 2xx. `isElsewhere` says that the URL does not serve the release's marker either. */
export function statusFailure(page: Answer, expected: Expected, site: Site, isElsewhere: boolean): Failure | undefined {
  if (isOk(page)) return undefined;
  const gateway = gatewayFailure(page);
  if (gateway) return gateway;
  const { status } = page;
  const what = `HTTP status ${status} from ${page.asked}.${describeRoute(page)}${describeSender(page)}`;
  const hadPassword = status === 401 && site.authorization !== undefined && page.url.origin === site.base.origin;
  const refusal = hadPassword ? wrongPassword : refusals[status];
  if (refusal) return { ...wrongSettings(`${what} ${refusal}`), excuse: status === 429 ? "turned-away" : undefined };
  if (isUnpublished(page)) {
    return wrongSettings(
      `${what} Its block finds no release, so it serves another root or web root, or cannot enter this one. Run pawl doctor, and pawl setup --serve with this target and --web-root.`,
    );
  }
  if (status >= 500) return wrongAnswer(`${what} Look at the web server's error log.`);
  if (status >= 400 && expected.page && isSamePath(page.asked, page.url)) {
    return wrongSettings(
      `${what} The release has ${quote(site.pageFile)}, and it is not served. Check that the web server serves the root's current, and can enter it (pawl doctor).`,
    );
  }
  const fail = isElsewhere ? wrongSettings : wrongAnswer;
  return fail(`${what} ${cureOf(status, site.isPageNamed ? undefined : expected.frontPageHint)}`);
}

function cureOf(status: number, frontPageHint: string | undefined): string {
  if (status < 400) return "The redirects do not end. Look for a loop, or a login page that needs a cookie.";
  if (status !== 403 && status !== 404) return "Look at the web server's error log.";
  if (frontPageHint) return frontPageCure(frontPageHint);
  const setting = status === 403 ? "can enter the root (pawl doctor)" : "serves the root's current";
  return `Check that the web server ${setting}, or use --check-path if there is no front page.`;
}
