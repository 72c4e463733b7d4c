import { lines } from "../base/text.ts";
import type { Expected } from "../check/finding.ts";
import { checkSite, describeFinding, type Finding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import { type AnyAnswer, Fleet, promptAnswers } from "../protocol/fleet.ts";
import { hasSucceeded, leaderOf } from "../protocol/position.ts";
import type { Facts, SwitchReply } from "../protocol/reply.ts";
import type { CheckFields } from "../protocol/request.ts";
import { type Result, resultOf } from "../report/result.ts";
import { askForFiles } from "./holds.ts";

export type SwitchAnswer = SwitchReply & AnyAnswer;

export interface Checked {
  /** For the servers that followed. */
  result: Result;
  /** The newest facts about the root that leads. */
  facts: Facts;
  /** What the check found: the message without its headline. */
  details?: string;
  /** The check failed in a way that a rollback could cure. */
  mayRollBack?: boolean;
  /** Ends once the slowest server has the check in its journal. An automatic rollback does not wait for that. */
  recording?: Promise<unknown>;
}

export function checkFields(site: Site | undefined): CheckFields {
  return site ? { page: site.pageFile } : { check: "skipped" };
}

/** The answer that a switch is reported and checked by: of the servers that really switched, the one that was furthest on. */
export function mainAnswerOf<Each extends SwitchAnswer>(answers: readonly Each[]): Each | undefined {
  const followers = answers.filter(hasSucceeded);
  const switched = followers.filter(({ outcome, cause }: Each): boolean => outcome !== "already-live" && !cause);
  if (switched.length === 0) return followers[0];
  return leaderOf(switched.map((answer: Each) => ({ ...(answer.formerly ?? answer), answer }))).answer;
}

/** What follows every switch: one HTTP check, and its record in the journal of each server that followed. */
export async function checkSwitch(
  answers: readonly SwitchAnswer[],
  main: SwitchAnswer & Pick<Expected, "frontPageHint">,
  site: Site | undefined,
  headline: string,
): Promise<Checked> {
  const failedHooks = answers.filter(({ hook_failed }: SwitchAnswer): boolean => hook_failed === true);
  if (failedHooks.length > 0) {
    const where = answers.length > 1 ? ` on ${failedHooks.map(({ server }): string => server.name).join(", ")}` : "";
    const problem = `The after-switch hook did not pass${where}; its output is above.`;
    return recordCheck(answers, main, { check: "failed", problem, mayRollBack: true }, [headline, problem]);
  }
  const { release } = main;
  if (!site || !release) return { result: { ...resultOf(main, headline), check: "skipped" }, facts: main };
  const isReplaced = main.live !== release || answers.some(({ outcome }): boolean => outcome === "stale-rejected");
  const watch = isReplaced ? async (): Promise<boolean> => true : watchForSwitch(answers.filter(hasSucceeded));
  const questions = { holds: askForFiles(main.server), isSuperseded: watch };
  const finding: Finding = main.live === release ? await checkSite(site, main, questions) : { check: "superseded" };
  const isSample = answers.length > 1 && finding.check === "live";
  const details = lines(
    describeFinding(finding, site),
    isSample && "That holds for the servers that answered the check.",
  );
  return recordCheck(answers, main, finding, [headline, details]);
}

/** Gives a test of whether a journal has another release live by now than its server answered, or the preview removed. */
export function watchForSwitch(answers: readonly AnyAnswer[]): () => Promise<boolean> {
  return async (): Promise<boolean> => {
    const now = await Fleet.of(answers).ask("look", {});
    return now.some(
      ({ last_switch, recorded_live: live }, index): boolean =>
        last_switch === "remove" || (live !== undefined && live !== answers[index]?.live),
    );
  };
}

async function recordCheck(
  answers: readonly SwitchAnswer[],
  main: SwitchAnswer,
  finding: Finding,
  [headline, details]: [string, string],
): Promise<Checked> {
  const { check } = finding;
  const problem = finding.check === "failed" ? finding.problem : undefined;
  const pending = answers.filter(hasSucceeded).map((answer: SwitchAnswer) => recordOn(answer, check, problem));
  const recorded = await promptAnswers(pending, (): boolean => true);
  const facts = recorded.find(({ server }): boolean => server === main.server) ?? main;
  const outcome = problem ? "unverified" : main.outcome;
  const { live, generation, state } = facts;
  const result = {
    outcome,
    message: lines(headline, details),
    release: main.release,
    live,
    generation,
    state,
    check,
  };
  const mayRollBack = finding.check === "failed" && finding.mayRollBack;
  return { result, facts, details, mayRollBack, recording: Promise.all(pending) };
}

/** Gives the newest facts about that server. */
async function recordOn(answer: SwitchAnswer, check: string, problem: string | undefined): Promise<AnyAnswer> {
  const { server, request, release } = answer;
  const fields = { op: request.op, release, check, problem: problem?.slice(0, 1000), who: server.options.who };
  const facts = await server.ask("checked", fields).catch((): undefined => undefined);
  if (facts?.outcome === "done") return { ...facts, server };
  server.log.warn("The check's result could not be added to the journal.", { event: "check-not-recorded", check });
  return answer;
}
