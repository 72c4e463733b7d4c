import { quote } from "../base/text.ts";
import type { Failure } from "./finding.ts";
import type { Answer } from "./http.ts";

/** The header with which each service marks its bot challenge. */
const challengers: Record<string, string> = { "cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF" };

export function challengerOf({ headers }: Answer): string | undefined {
  return Object.entries(challengers).find(([header]): boolean => header in headers)?.[1];
}

/** What the runner may get, and a visitor not. nginx's limits on requests answer with 503. */
export function isTurnedAway(answer: Answer): boolean {
  return challengerOf(answer) !== undefined || [401, 407, 429, 503].includes(answer.status);
}

export function challengeFailure(answer: Answer): Failure | undefined {
  const challenger = challengerOf(answer);
  if (!challenger) return undefined;
  const failure = interception(
    `${challenger} answered ${answer.asked} with a bot challenge (status ${answer.status}).${describeRoute(answer)}`,
    "Let the runner past the challenge, or give --url an address that has none.",
  );
  return { ...failure, excuse: "turned-away" };
}

/** For an answer that is not the one that was expected. */
export function gatewayFailure(answer: Answer): Failure | undefined {
  if (!answer.hasLeftSite) return undefined;
  return interception(
    `${answer.asked} was redirected to another site, such as a gateway's login, and got status ${answer.status} there.${describeRoute(answer)}${describeSender(answer)}`,
    "Let the runner past the gateway, or give --url or --check-path an address that needs no login.",
  );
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
