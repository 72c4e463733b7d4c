import { errorText, quote } from "../base/text.ts";
import { type Failure, wrongAnswer } from "./finding.ts";
import { type Answer, isOk } from "./http.ts";

/** The header with which each service marks its bot challenge. */
const challengers: Record<string, string> = { "cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF" };

export function challengerOf({ headers }: Answer): string | undefined {
  return Object.entries(challengers).find(([header]): boolean => header in headers)?.[1];
}

export function challengeFailure(answer: Answer): Failure | undefined {
  const challenger = challengerOf(answer);
  if (!challenger) return undefined;
  return interception(
    `${challenger} answered ${answer.asked} with a bot challenge (status ${answer.status}).${describeRoute(answer)}`,
    "Let the runner past the challenge, or give --url an address that has none.",
  );
}

/** For an answer that is not the one that was expected. */
export function gatewayFailure(answer: Answer): Failure | undefined {
  if (!answer.hasLeftSite) return undefined;
  return interception(
    `${answer.asked} was redirected to another site, such as a gateway's login, and got status ${answer.status} there.${describeRoute(answer)}${describeSender(answer)}`,
    "Let the runner past the gateway, or give --url or --check-path an address that needs no login.",
  );
}

export function statusFailure(page: Answer, frontPageHint: string | undefined): Failure | undefined {
  if (isOk(page)) return undefined;
  const isMisplaced = frontPageHint && (page.status === 403 || page.status === 404);
  const cure = isMisplaced ? frontPageCure(frontPageHint) : statusCure(page.status);
  return (
    gatewayFailure(page) ??
    wrongAnswer(`HTTP status ${page.status} from ${page.asked}.${describeRoute(page)}${describeSender(page)} ${cure}`)
  );
}

export function networkFailure(error: unknown, { host }: URL): Failure {
  return { check: "failed", problem: networkProblem(error, host), mayRollBack: true };
}

/** The web root is fixed when a release is uploaded, so a retry cannot follow the hint. */
export function frontPageCure(hint: string): string {
  return `${hint} That takes a new pipeline.`;
}

/** A sentence to append, if there was a redirect. A login's query may hold a token, so it is left out. */
export function describeRoute({ asked, url }: Answer): string {
  return url.href === asked.href ? "" : ` The request ended at ${quote(url.origin + url.pathname)}.`;
}

/** A sentence to append, if the server gave its name. */
export function describeSender({ headers: { server } }: Answer): string {
  return server ? ` The answer came from ${quote(String(server))}.` : "";
}

/** Something in front of the site answered in its place. */
function interception(what: string, cure: string): Failure {
  return { check: "failed", problem: `${what} That proves nothing about the release. ${cure}`, mayRollBack: false };
}

function statusCure(status: number): string {
  const cures: Record<number, string> = {
    401: "Set PAWL_CHECK_AUTH to USER:PASSWORD. It is not sent along a redirect to another origin.",
    403: "Check that the web server can enter the root (pawl doctor), or use --check-path if there is no front page.",
    404: "Check that the web server serves the root's current, or use --check-path if there is no front page.",
  };
  if (status < 400) return "The redirects do not end. Look for a loop, or a login page that needs a cookie.";
  return cures[status] ?? "Look at the web server's error log.";
}

function networkProblem(error: unknown, host: string): string {
  const { code = "", name = "" } = error as { code?: string | number; name?: string };
  const text = errorText(error).trim() || String(code);
  if (/^(ENOTFOUND|EAI_)/.test(String(code))) return `DNS lookup failed (${text}). Check the URL and the DNS record.`;
  if (/CERT|TLS|SSL|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^EPROTO$/.test(String(code))) {
    return `TLS failed with ${host} (${code}: ${text}). Check its certificate; for a private CA, use --check-ca.`;
  }
  if (name.endsWith("TimeoutError")) {
    return `No answer in time from ${host}. Check the firewall and any proxy, or raise --check-timeout.`;
  }
  return `No connection to ${host} (${text}). Check the URL, the web server and any proxy.`;
}
