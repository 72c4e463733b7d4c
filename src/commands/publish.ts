import { invalid } from "../base/outcome.ts";
import { warmUpCheck } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import { checkCanAskForHead, isHead } from "../gitlab/head.ts";
import { type Answer, type Fleet, followUp } from "../protocol/fleet.ts";
import { hasSucceeded, leaderOf } from "../protocol/position.ts";
import type { Decisions } from "../protocol/request.ts";
import { checkFrontPage } from "../release/layout.ts";
import { recordsOf } from "../release/manifest.ts";
import { describeChanges, markDryRun } from "../report/dry-run.ts";
import type { Result } from "../report/result.ts";
import { refusalOfAll, subjectOf, withServers } from "../report/servers.ts";
import { withTransfer } from "../report/transfer.ts";
import { type Candidate, readBuild, releaseFields } from "../steps/candidate.ts";
import { checkFields, checkSwitch, mainAnswerOf } from "../steps/check-switch.ts";
import { type Delivery, deliver, type Undelivered } from "../steps/deliver.ts";
import type { RootOptions } from "../steps/root.ts";
import { handleUnverified } from "../steps/unverified.ts";
import { reportUpkeep } from "../steps/upkeep.ts";
import { missedWithdrawals } from "../steps/withdrawals.ts";

export interface PublishOptions extends Omit<RootOptions, "binding"> {
  candidate: Candidate;
  /** Undefined to publish the staged release. */
  directory: string | undefined;
  site: Site | undefined;
  requireHead: boolean;
  rollbackUnverified: boolean;
  dryRun: boolean;
}

type Fields = Decisions["publish"];

type Sent = Delivery<"publish"> | Undelivered;

export async function publish(options: PublishOptions): Promise<Result> {
  const { candidate, site, job } = options;
  if (options.requireHead) checkCanAskForHead(job);
  const fields = { ...releaseFields(candidate), ...checkFields(site) };
  warmUpCheck(site);
  const fleet = await options.connect();
  if (options.dryRun) return markDryRun(await dryRun(fleet, fields, options));
  const sent = await switchAll(fleet, fields, options);
  if ("refused" in sent) return withTransfer(refusalOfAll(sent.refused, job), sent.transfer);
  const result = await checkPublished(fleet, sent, options);
  await reportUpkeep(sent.answers);
  return withTransfer(result, sent.transfer);
}

/** Several servers hold the request until all have said that they would admit it. */
async function switchAll(fleet: Fleet, fields: Fields, options: PublishOptions): Promise<Sent> {
  const asking = { ...fields, hold: fleet.isMany };
  const sent = await submit(fleet, asking, options);
  if ("refused" in sent || !fleet.isMany) return sent;
  const held = await followUp(sent.answers, "publish", unlessCutOff);
  if (!held.every(hasSucceeded)) return { refused: held, transfer: sent.transfer };
  const order = { ...fields, digest: sent.digest, release: commonRelease(held) };
  return { ...sent, answers: await followUp(held, "publish", (own) => switchOne(own, held, order)) };
}

async function switchOne(
  own: Answer<"publish">,
  all: readonly Answer<"publish">[],
  order: Fields,
): Promise<Answer<"publish">> {
  const { server } = own;
  const missed = missedWithdrawals(own, all);
  const reply = await server.decide("publish", { ...order, withdraw: missed.join(" ") || undefined });
  for (const release of reply.outcome === "accepted" ? missed : []) {
    server.log.info(`${release} is withdrawn from open tabs, since other servers no longer offer it to them.`, {
      event: "withdrawn",
      release,
    });
  }
  return { ...reply, server, formerly: own };
}

/** A quick server may have waited minutes for a slow one. */
async function unlessCutOff(answer: Answer<"publish">): Promise<Answer<"publish">> {
  answer.server.requireConnection();
  return answer;
}

async function submit(fleet: Fleet, fields: Fields, options: PublishOptions): Promise<Sent> {
  const { candidate, directory, requireHead } = options;
  if (directory === undefined) {
    const answers = await fleet.decide("publish", { ...fields, not_head: await isBehind(fleet, options) });
    return { answers, digest: fields.digest };
  }
  if (!requireHead) return deliver(fleet, { command: "publish", fields, candidate, directory });
  // GitLab is asked as late as can be, so the upload comes first.
  const staged = await deliver(fleet, { command: "stage", fields: releaseFields(candidate), candidate, directory });
  if ("refused" in staged) return staged;
  const { answers, digest, transfer } = staged;
  if (!answers.every(hasSucceeded)) return { refused: answers, transfer };
  const isRetry = answers.some(({ outcome }): boolean => outcome === "already-live");
  const request = { ...fields, digest, not_head: !isRetry && (await isBehind(fleet, options)) };
  return { ...staged, answers: await fleet.decide("publish", request) };
}

/** Whether --require-head stops this job. A retry finishes what some servers have begun, wherever the branch is by now. */
async function isBehind(fleet: Fleet, { candidate, requireHead, job }: PublishOptions): Promise<boolean> {
  if (!requireHead || (await isHead(job))) return false;
  const now = fleet.isMany ? await fleet.ask("look", {}) : [];
  return !now.some(({ passport }): boolean => passport?.pipeline_id === candidate.origin.pipeline_id);
}

function commonRelease(answers: readonly Answer<"publish">[]): string | undefined {
  const [release, ...others] = new Set(answers.map((answer): string | undefined => answer.release));
  if (others.length === 0) return release;
  throw invalid(
    `The servers have different builds of this pipeline: ${[release, ...others].join(", ")}.\nThe site did not change. Stage it again, or give publish the build directory.`,
  );
}

async function dryRun(fleet: Fleet, fields: Fields, options: PublishOptions): Promise<Result> {
  const { candidate, directory, job } = options;
  const build = directory === undefined ? undefined : await readBuild(candidate, directory);
  const answers = await fleet.decide("publish", {
    ...fields,
    digest: build?.digest ?? candidate.digest,
    dry_run: true,
    unsent: build !== undefined,
    not_head: await isBehind(fleet, options),
  });
  if (!answers.every(hasSucceeded)) return refusalOfAll(answers, job);
  commonRelease(answers);
  for (const { front_page } of answers) if (build) checkFrontPage(build, front_page, candidate.content);
  const main = mainAnswerOf(answers) ?? leaderOf(answers);
  warnOfRolledBackCommit(main);
  return withServers(describeChanges(main, build && recordsOf(build)), answers, job);
}

async function checkPublished(fleet: Fleet, sent: Delivery<"publish">, options: PublishOptions): Promise<Result> {
  const { answers, frontPageHint } = sent;
  const { site, job } = options;
  const main = mainAnswerOf(answers);
  if (!main) return refusalOfAll(answers, job);
  const { release, previous } = main;
  warnOfRolledBackCommit(main);
  const headline =
    main.outcome === "accepted"
      ? `${release} is live${previous ? `, in place of ${previous}` : ""}.`
      : `${release} was live already. ${subjectOf(answers)} did not change.`;
  const checked = await checkSwitch(answers, { ...main, frontPageHint }, site, headline);
  if (checked.result.outcome === "unverified") {
    const { project, stream } = options.candidate.origin;
    const binding = { project, stream };
    const result = await handleUnverified(fleet, checked, { rollBack: options.rollbackUnverified, binding, site, job });
    await checked.recording;
    return result.servers ? result : withServers(result, answers, job);
  }
  await checked.recording;
  const result = withServers(checked.result, answers, job);
  // GitLab records only a job that passes.
  if (result.outcome === "partial") await recordDeployment(job, checked.facts);
  return result;
}

function warnOfRolledBackCommit({ server, barred, outcome, request }: Answer<"publish">): void {
  if (!barred || outcome !== "accepted") return;
  const { commit = "" } = request;
  server.log.warn(`Commit ${commit.slice(0, 8)} was rolled back, and this pipeline publishes it again.`, {
    event: "rolled-back-commit",
    commit,
  });
}
