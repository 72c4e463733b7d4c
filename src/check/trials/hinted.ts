import { present, quote } from "../../base/text.ts";
import { parseHints } from "../../release/hints.ts";
import { blockWords } from "../block.ts";
import type { Expected } from "../finding.ts";
import type { Answer } from "../http.ts";

/** What the build showed at its upload, and no request need try. */
export function warningsOfHints({ hints }: Expected, page: Answer): string[] {
  const { unusedRule, relativeScript } = parseHints(hints);
  const words = blockWords(page);
  // Another's block may well apply the rules.
  const ignoresRules = words.length > 0 && !words.includes("rules");
  return present([
    unusedRule &&
      ignoresRules &&
      `No rule of _redirects is applied, such as ${quote(unusedRule)}. pawl's static block takes only "/* /index.html 200", or the same with another page of the build. Put other rules into the web server's own settings.`,
    relativeScript &&
      `The single-page app will not start at a nested route such as /a/b, since it loads ${quote(relativeScript)} by a relative path: build it with an absolute base path, or give its page a <base>.`,
  ]);
}
