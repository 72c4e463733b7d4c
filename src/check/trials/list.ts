import { unescape as unescapeUrl } from "node:querystring";
import { quote } from "../../base/text.ts";
import { type HeaderHint, parseHints, type RedirectHint } from "../../release/hints.ts";
import type { Expected } from "../finding.ts";
import { type Answer, isHtml, isOk, isSameHost } from "../http.ts";
import { urlOf } from "../site.ts";

/** One request that shows whether the web server does what the build relies on. */
export interface Trial {
  url: URL;
  /** A redirect that is the answer, and is not followed. */
  endsAt?: (to: URL) => boolean;
  /** What is wrong with the answer, if anything. */
  faultOf: (answer: Answer) => string | undefined;
  /** The word by which a block of pawl's promises the right answer. */
  promisedBy?: "static" | "rules";
  /** For a block that makes no such promise. */
  cure: string;
  /** In place of that, if the block is pawl's. */
  cureUnderOwnBlock?: string;
}

const rulesCure: string = "The web server does not read that file. Put its rules into the web server's own settings.";

export function trialsOf(expected: Expected, base: URL): Trial[] {
  const { hints, previous_hints, previous_unlinked, returned, live = "" } = expected;
  const { singlePage, noFallback, redirect, header, chunks = [] } = parseHints(hints);
  const before = parseHints(previous_hints);
  const oldChunk = !previous_unlinked && before.chunks?.find((path: string): boolean => !chunks.includes(path));
  return [
    singlePage && deepLink(live, base),
    before.singlePage && noFallback && !returned && lostDeepLink(deepLink(live, base), noFallback.otherPage),
    redirect && redirectRule(redirect, base),
    header && headerRule(header, base),
    oldChunk && chunkOfLastRelease(oldChunk, base),
  ].filter((trial): trial is Trial => Boolean(trial));
}

/** The path has the release's name, so that no cache holds an answer from before it. */
function deepLink(live: string, base: URL): Trial {
  const url = urlOf(`pawl-check/${live.replaceAll(".", "-")}`, base);
  return {
    url,
    faultOf: (answer: Answer): string | undefined =>
      isOk(answer) && isHtml(answer)
        ? undefined
        : `The build is a single-page app, but the deep link ${url} gave status ${answer.status} and not its page. A visitor who reloads a route gets the same.`,
    promisedBy: "static",
    cure: "Use pawl's block, by pawl setup --serve static or docs/web-server.md.",
  };
}

/** A block with a fallback of its own still answers it. */
function lostDeepLink({ url, faultOf }: Trial, otherPage: string | undefined): Trial {
  const why = otherPage ? `it also has the page ${quote(otherPage)}` : "its page loads no script of the build";
  return {
    url,
    faultOf: (answer: Answer): string | undefined =>
      faultOf(answer) &&
      `The release before was a single-page app. This one is not, since ${why}, so a deep link gives status ${answer.status}.`,
    cure: 'If it is meant to be one, give the build a file _redirects with the line "/* /index.html 200".',
  };
}

function redirectRule({ from, to }: RedirectHint, base: URL): Trial {
  const url = new URL(`.${from}`, base);
  // Below a sub-path, a target may be meant with it or without.
  const targets = [to, to.replace(/^\/(?!\/)/, "./")].flatMap((each: string) => URL.parse(each, base.href) ?? []);
  const endsAt = (got: URL): boolean =>
    targets.some(
      (target: URL): boolean => isSamePage(target, got) && (target.host === base.host || isSameHost(target, got)),
    );
  const faultOf = ({ status, headers: { location }, url: last }: Answer): string | undefined => {
    const got = status >= 300 && status < 400 && location ? URL.parse(String(location), last.href) : null;
    if (got && endsAt(got)) return undefined;
    const instead = got ? `leads to ${quote(got.origin + got.pathname)}` : `gave status ${status}`;
    return `A rule of _redirects is not applied: ${url} should lead to ${quote(to)}, and ${instead}.`;
  };
  return { url, endsAt, faultOf, promisedBy: "rules", cure: rulesCure };
}

function headerRule({ path, name, value }: HeaderHint, base: URL): Trial {
  const url = urlOf(path, base);
  const plain = (text: string): string => text.toLowerCase().replace(/\s/g, "");
  const faultOf = (answer: Answer): string | undefined => {
    const got = answer.headers[name.toLowerCase()];
    if (!isOk(answer) || plain(String(got ?? "")).includes(plain(value))) return undefined;
    const instead = got === undefined ? "has none" : `has ${quote(String(got))}`;
    return `A rule of _headers is not applied: ${url} should have ${quote(`${name}: ${value}`)}, and ${instead}.`;
  };
  return { url, faultOf, promisedBy: "rules", cure: rulesCure };
}

function chunkOfLastRelease(path: string, base: URL): Trial {
  const url = urlOf(path, base);
  const faultOf = (answer: Answer): string | undefined => {
    if (answer.status < 400 && !(isOk(answer) && isHtml(answer))) return undefined;
    const got = isOk(answer) ? "an HTML page" : `status ${answer.status}`;
    return `A chunk of the release before is gone: ${url} gave ${got}. A tab that is still open may break.`;
  };
  const cure = "Have the web server look in the root's earlier/, as pawl's block does: see docs/web-server.md.";
  const cureUnderOwnBlock =
    'The block is pawl\'s, so a location of your own probably takes that path. In nginx, give it the line "try_files $uri @site;".';
  return { url, faultOf, cure, cureUnderOwnBlock };
}

/** Servers add and drop a last slash as they see fit. */
export function isSamePage(one: URL, other: URL): boolean {
  const [a, b] = [one, other].map(({ pathname }: URL): string => unescapeUrl(pathname).replace(/\/$/, ""));
  return a === b;
}
