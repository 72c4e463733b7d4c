import { outcomes } from "../base/outcome.ts";
import { plural } from "../base/text.ts";
import { warmUpCheck } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import { checkCanAskForHead, isHead } from "../gitlab/head.ts";
import type { Facts, Reply } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import type { Server } from "../protocol/server.ts";
import { assetMatcher } from "../release/globs.ts";
import { checkFrontPage } from "../release/layout.ts";
import { recordsOf } from "../release/manifest.ts";
import { describeChanges, markDryRun } from "../report/dry-run.ts";
import { rejection } from "../report/rejection.ts";
import type { Result } from "../report/result.ts";
import { withTransfer } from "../report/transfer.ts";
import { renewAssets } from "../steps/assets.ts";
import { type Candidate, readBuild, releaseFields } from "../steps/candidate.ts";
import { checkFields, checkSwitch } from "../steps/check-switch.ts";
import { type Delivery, deliver, type Undelivered } from "../steps/deliver.ts";
import type { RootOptions } from "../steps/root.ts";
import { handleUnverified } from "../steps/unverified.ts";
import { reportUpkeep } from "../steps/upkeep.ts";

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

export async function publish(options: PublishOptions): Promise<Result> {
  const { candidate, site, job } = options;
  if (options.requireHead) checkCanAskForHead(job);
  const fields = { ...releaseFields(candidate), ...checkFields(site) };
  warmUpCheck(site);
  const server = await options.connect();
  if (options.dryRun) return markDryRun(await dryRun(server, fields, options));
  const sent = await submit(server, fields, options);
  if ("failure" in sent) return withTransfer(rejection(sent.failure, job), sent.transfer);
  const reply = await renewAssets(server, sent.reply, { ...fields, digest: sent.digest }, candidate.content);
  const result = isAdmitted(reply) ? await checkPublished(server, { ...sent, reply }, options) : rejection(reply, job);
  await reportUpkeep(server, reply);
  return withTransfer(result, sent.transfer);
}

function isAdmitted({ outcome }: Facts): boolean {
  return outcomes[outcome].exitCode === 0;
}

async function submit(
  server: Server,
  fields: Fields,
  { candidate, directory, requireHead, job }: PublishOptions,
): Promise<Delivery<"publish"> | Undelivered> {
  if (directory === undefined) {
    const reply = await server.decide("publish", { ...fields, not_head: requireHead && !(await isHead(job)) });
    return { reply, digest: fields.digest };
  }
  if (!requireHead) return deliver(server, { command: "publish", fields, candidate, directory });
  // GitLab is asked as late as can be, so the upload comes first.
  const staged = await deliver(server, { command: "stage", fields, candidate, directory });
  if ("failure" in staged) return staged;
  const { reply, digest, transfer } = staged;
  if (!isAdmitted(reply)) return { failure: reply, transfer };
  const isBehind = reply.outcome !== "already-live" && !(await isHead(job));
  return { ...staged, reply: await server.decide("publish", { ...fields, digest, not_head: isBehind }) };
}

async function dryRun(server: Server, fields: Fields, options: PublishOptions): Promise<Result> {
  const { candidate, directory, job } = options;
  const build = directory === undefined ? undefined : await readBuild(candidate, directory);
  const reply = await server.decide("publish", {
    ...fields,
    digest: build?.digest ?? candidate.digest,
    dry_run: true,
    unsent: build !== undefined,
    not_head: options.requireHead && !(await isHead(job)),
  });
  if (!isAdmitted(reply)) return rejection(reply, job);
  if (build) checkFrontPage(build, reply.front_page, candidate.content);
  warnOfRolledBackCommit(server, reply);
  return describeChanges(reply, build && recordsOf(build), assetMatcher(candidate.content));
}

async function checkPublished(server: Server, sent: Delivery<"publish">, options: PublishOptions): Promise<Result> {
  const { reply, frontPageHint } = sent;
  const { site, job } = options;
  const { release, previous, kept_assets: assets } = reply;
  warnOfRolledBackCommit(server, reply);
  if (assets !== undefined) {
    server.log.info(`Kept ${plural(assets, "asset")} of the last release.`, { event: "assets-kept", assets });
  }
  const headline =
    reply.outcome === "accepted"
      ? `${release} is live${previous ? `, in place of ${previous}` : ""}.`
      : `${release} was live already. The site did not change.`;
  const checked = await checkSwitch(server, site, { ...reply, frontPageHint }, headline);
  if (checked.result.outcome !== "unverified") return checked.result;
  const { project, stream } = options.candidate.origin;
  return handleUnverified(server, checked, {
    rollBack: options.rollbackUnverified,
    binding: { project, stream },
    site,
    job,
  });
}

function warnOfRolledBackCommit(server: Server, { barred, outcome, request }: Reply<"publish">): void {
  if (!barred || outcome !== "accepted") return;
  const { commit = "" } = request;
  server.log.warn(`Commit ${commit.slice(0, 8)} was rolled back, and this pipeline publishes it again.`, {
    event: "rolled-back-commit",
    commit,
  });
}
