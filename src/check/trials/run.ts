import { askAside } from "../ask.ts";
import { blockWords } from "../block.ts";
import { type Expected, type Verdict, withFailure, withWarnings, wrongSettings } from "../finding.ts";
import type { Answer, HttpClient } from "../http.ts";
import type { Site } from "../site.ts";
import { isSamePage, type Trial, trialsOf } from "./list.ts";

export interface Tried extends Trial {
  answer: Answer;
}

const overridden: string =
  "pawl's block should see to that. Look for what overrides it: a setting of your own, or a proxy or cache in front.";

export async function runTrials(
  client: HttpClient,
  site: Site,
  expected: Expected,
  visit: AbortSignal,
): Promise<Tried[]> {
  const run = async (trial: Trial): Promise<Tried | []> => {
    const follows = (from: URL, to: URL): boolean => isSamePage(from, to) && !trial.endsAt?.(to);
    const answer = await askAside(client, trial.url, visit, { maxBytes: 0, follows });
    return answer ? { ...trial, answer } : [];
  };
  return (await Promise.all(trialsOf(expected, site.base).map(run))).flat();
}

/** A wrong answer fails under a block that promised the right one, and warns under any other. */
export function judgeTrials(trials: readonly Tried[], page: Answer, before: Verdict): Verdict {
  return trials.reduce((verdict: Verdict, { answer, faultOf, promisedBy, cure, cureUnderOwnBlock }: Tried): Verdict => {
    const fault = faultOf(answer);
    if (!fault) return verdict;
    // A location of the owner's that takes the request may drop the block's header, so the page's counts too.
    const words = [page, answer].flatMap(blockWords);
    const advice = (words.length > 0 && cureUnderOwnBlock) || cure;
    return promisedBy !== undefined && words.includes(promisedBy)
      ? withFailure(verdict, wrongSettings(`${fault} ${overridden}`))
      : withWarnings(verdict, [`${fault} ${advice}`]);
  }, before);
}
