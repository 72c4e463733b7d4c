// Several servers' answers → one result. For one server, each function gives that server's own result.
import { type Outcome, outcomes, type Subject } from "../base/outcome.ts";
import { lines, plural } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import type { AnyAnswer } from "../protocol/fleet.ts";
import { hasPosition, hasSucceeded, isSameRelease, isSuperseded, leaderOf } from "../protocol/position.ts";
import type { Sent } from "../protocol/request.ts";
import { rejection } from "./rejection.ts";
import type { Result, ServerRow } from "./result.ts";

/** What one server's answer would mean if it were the only one. */
interface Account {
  answer: AnyAnswer;
  result: Result;
}

/** For a request that no server carried out. Those that would have, had the others agreed, are `done`. */
export function refusalOfAll(answers: readonly AnyAnswer[], job: Job): Result {
  const refusals = accountsOf(
    answers.filter((answer: AnyAnswer): boolean => !hasSucceeded(answer)),
    job,
  );
  const { result } = gravest(refusals);
  if (answers.length === 1) return result;
  const headline = result.outcome === "unknown" ? mayHaveChanged : "The site did not change, on any server.";
  const ready = (answer: AnyAnswer): AnyAnswer =>
    hasSucceeded(answer) && answer.outcome !== "already-live" ? { ...answer, outcome: "done" } : answer;
  const message = lines(headline, byServer(refusals), describeDifference(answers, job));
  return { ...result, message, servers: answers.map(ready).map(rowOf) };
}

/** For a decision that some servers followed. `result` is what it came to on those. */
export function withServers(result: Result, answers: readonly AnyAnswer[], job: Job): Result {
  if (answers.length === 1) return result;
  const servers = answers.map(rowOf);
  const followers = answers.filter(hasSucceeded);
  const others = answers.filter(isLeftBehind);
  if (others.length === 0) return { ...result, servers };
  const isKnown = others.some(({ outcome }: AnyAnswer): boolean => outcome !== "unknown");
  const { request } = leaderOf(followers);
  const share = `Only ${followers.length} of ${plural(answers.length, "server")}`;
  const headline = isKnown
    ? `${share} ${request.dry_run ? "would follow" : "followed"} this decision.`
    : mayHaveChanged;
  const accounts = [...followers.map((answer: AnyAnswer): Account => ({ answer, result })), ...accountsOf(others, job)];
  const canMend = !request.dry_run && others.some(({ cause }: AnyAnswer): boolean => cause !== "lacks-release");
  const message = lines(headline, byServer(accounts), canMend && howToFinish(request, job));
  return { ...result, outcome: isKnown ? "partial" : "unknown", message, servers };
}

/** What the message for the servers that followed can speak of. */
export function subjectOf(answers: readonly AnyAnswer[]): Subject {
  return answers.some(isLeftBehind) ? "This server" : "The site";
}

function isLeftBehind(answer: AnyAnswer): boolean {
  return !hasSucceeded(answer) && !isSuperseded(answer);
}

/** A retry of the publish that rolled itself back would be stale. */
function howToFinish({ automatic, expect }: Sent, { environment }: Job): string {
  const undo = environment ? `${environment}:undo-this-release` : `pawl rollback --expect ${expect} --reason "…"`;
  return `Mend that and ${automatic ? `run ${undo}` : "retry"}, which brings them together.`;
}

/** For a command that only looks. Each server has its own account, and the gravest gives the outcome. */
export function sideBySide<Each extends AnyAnswer>(
  answers: readonly Each[],
  describe: (answer: Each) => Result,
): Result {
  const accounts = answers.map((answer: Each): Account => ({ answer, result: describe(answer) }));
  const troubled = accounts.filter(({ result }: Account): boolean => outcomes[result.outcome].exitCode !== 0);
  const leader = leaderOf(answers);
  const { result } = gravest(troubled.length > 0 ? troubled : accounts.filter(({ answer }) => answer === leader));
  if (answers.length === 1) return result;
  return {
    ...result,
    message: byServer(accounts),
    listing: listingsByServer(accounts),
    servers: accounts.map(
      ({ answer, result }): ServerRow => ({ ...result.extra, ...rowOf(answer), outcome: result.outcome }),
    ),
  };
}

/** Servers that are each in order, but not on one release, make a command that judges them `partial`. */
export function unlessApart(result: Result, answers: readonly AnyAnswer[], job: Job): Result {
  const difference = describeDifference(answers, job);
  if (!difference) return result;
  const outcome = result.outcome === "done" ? "partial" : result.outcome;
  return { ...result, outcome, message: lines(result.message, difference) };
}

function describeDifference(answers: readonly AnyAnswer[], job: Job): string | undefined {
  const placed = answers.filter(hasPosition);
  if (placed.length === 0) return undefined;
  const { live, passport } = leaderOf(placed);
  if (!live || placed.every((answer: AnyAnswer): boolean => isSameRelease(answer.live, live))) return undefined;
  const how =
    job.environment && passport
      ? `run ${job.environment}:return-to-this-release in pipeline ${passport.pipeline_id}`
      : `run pawl rollback --expect current --to ${live} --reason "…"`;
  return lines(
    `The servers are not on one release, and the latest decision was for ${live}. To bring them together, ${how}.`,
    "Take a server that lacks that release out of the load balancer, until it catches up at the next publish.",
  );
}

const mayHaveChanged: string =
  "The site may have changed on some servers. Run pawl status to see; a retry is safe too.";

function accountsOf(answers: readonly AnyAnswer[], job: Job): Account[] {
  return answers.map((answer: AnyAnswer): Account => ({ answer, result: rejection(answer, job) }));
}

/** Doubt outranks any failure, and a failure outranks being stale. */
function gravest(accounts: readonly Account[]): Account {
  const weights: Partial<Record<Outcome, number>> = { unknown: 1, "stale-rejected": -1 };
  const weightOf = ({ result }: Account): number => weights[result.outcome] ?? 0;
  return accounts.reduce((worst: Account, next: Account): Account => (weightOf(next) > weightOf(worst) ? next : worst));
}

/** Each line under the name of its server. Servers that say the same say it once. */
function byServer(accounts: readonly Account[]): string {
  const groups = groupBy(accounts, ({ message }: Result): string => message);
  return lines(
    ...groups.flatMap(([names, message]): string[] => message.split("\n").map((line): string => `${names} | ${line}`)),
  );
}

function listingsByServer(accounts: readonly Account[]): string {
  const groups = groupBy(accounts, ({ listing = "" }: Result): string => listing);
  return groups.map(([names, listing]): string => listing && `${names}:\n${listing}\n`).join("");
}

function groupBy(accounts: readonly Account[], textOf: (result: Result) => string): [names: string, text: string][] {
  const groups = new Map<string, string[]>();
  for (const { answer, result } of accounts) {
    groups.set(textOf(result), [...(groups.get(textOf(result)) ?? []), answer.server.name]);
  }
  return Array.from(groups, ([text, names]): [string, string] => [
    names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", "),
    text,
  ]);
}

function rowOf(answer: AnyAnswer): ServerRow {
  const { server, outcome, causeWord: cause, live, generation } = answer;
  return { target: server.target, outcome, cause, live, generation, note: noteOn(answer) };
}

function noteOn(answer: AnyAnswer): string | undefined {
  if (answer.cause === "lacks-release")
    return "lacks the release: take it out of the load balancer until it catches up at the next publish";
  return answer.failure?.topic === "connection" ? "no connection" : undefined;
}
