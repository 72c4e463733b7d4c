import { log } from "../base/log.ts";
import { outcomes } from "../base/outcome.ts";
import { errorText, lines, plural } from "../base/text.ts";
import { warmUpCheck } from "../check/poll.ts";
import { requiredSite, type Site } from "../check/site.ts";
import type { Settings } from "../cli/settings.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import { checkCanAskForHead, isHead } from "../gitlab/head.ts";
import type { Reply } from "../protocol/reply.ts";
import { type Server, withServer } from "../protocol/server.ts";
import type { Request } from "../protocol/wire.ts";
import { assetPattern, matcher } from "../release/globs.ts";
import { checkFrontPage } from "../release/layout.ts";
import { recordsOf } from "../release/manifest.ts";
import { rejection } from "../report/causes.ts";
import { foretell, markDryRun } from "../report/dry-run.ts";
import { howTo, howToUndo } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { withTransfer } from "../report/transfer.ts";
import { type Candidate, candidateOf, readBuild, requestFor } from "../steps/candidate.ts";
import { type Conclusion, checkFields, conclude } from "../steps/conclude.ts";
import { type Delivery, deliver } from "../steps/deliver.ts";
import { rollBack } from "./rollback.ts";

export async function run(given: Settings): Promise<Result> {
  const candidate = candidateOf(given);
  const { settings } = candidate;
  const site = requiredSite(settings);
  if (settings.requireHead) checkCanAskForHead(settings.job);
  const request = { ...requestFor("publish", candidate), ...checkFields(site) };
  warmUpCheck(site);
  return withServer(settings, async (server: Server): Promise<Result> => {
    if (settings.dryRun) return markDryRun(await rehearse(server, candidate, request));
    const { reply, transfer } = await submit(server, candidate, request);
    const result = isAdmitted(reply) ? await follow(server, settings, site, reply) : rejection(reply, settings);
    return withTransfer(result, transfer);
  });
}

function isAdmitted({ outcome }: Reply): boolean {
  return outcomes[outcome].exitCode === 0;
}

async function submit(server: Server, candidate: Candidate, request: Request): Promise<Delivery> {
  const { argument: directory, requireHead, job } = candidate.settings;
  if (directory !== undefined && !requireHead) return deliver(server, candidate, directory, request);
  // GitLab is asked as late as can be, so the upload comes first.
  const staged =
    directory === undefined ? undefined : await deliver(server, candidate, directory, { ...request, command: "stage" });
  if (staged && !isAdmitted(staged.reply)) return staged;
  const digest = staged?.digest ?? candidate.digest;
  const isBehind = requireHead && staged?.reply.outcome !== "already-live" && !(await isHead(job));
  return { ...staged, digest, reply: await server.decide({ ...request, digest, not_head: isBehind }) };
}

async function rehearse(server: Server, candidate: Candidate, request: Request): Promise<Result> {
  const { settings } = candidate;
  const build = settings.argument === undefined ? undefined : await readBuild(candidate, settings.argument);
  const reply = await server.decide({
    ...request,
    digest: build?.digest ?? candidate.digest,
    dry_run: true,
    unsent: build !== undefined,
    not_head: settings.requireHead && !(await isHead(settings.job)),
  });
  if (!isAdmitted(reply)) return rejection(reply, settings);
  if (build) checkFrontPage(build, reply.front_page, settings);
  warnOfRolledBackCommit(reply, candidate.origin.commit, settings);
  return foretell(reply, build && recordsOf(build), matcher(assetPattern(settings)));
}

async function follow(server: Server, settings: Settings, site: Site | undefined, reply: Reply): Promise<Result> {
  warnOfRolledBackCommit(reply, reply.passport?.commit, settings);
  if (reply.kept_assets !== undefined) log.info(`Kept ${plural(reply.kept_assets, "asset")} of the last release.`);
  const headline =
    reply.outcome === "accepted"
      ? `${reply.release} is live${reply.previous ? `, in place of ${reply.previous}` : ""}.`
      : `${reply.release} was live already. The site did not change.`;
  const checked = await conclude(server, settings, site, reply, headline);
  if (checked.result.outcome !== "unverified") return checked.result;
  const { result, facts } = settings.rollbackUnverified ? await retreat(server, settings, site, checked) : checked;
  await recordDeployment(settings.job, facts);
  const stillLive = facts.live === reply.release;
  return {
    ...result,
    message: lines(result.message, stillLive && "It stays live.", stillLive && howToUndo(facts, settings)),
  };
}

/** An ordinary rollback, which the server refuses if another release has gone live meanwhile. */
async function retreat(
  server: Server,
  settings: Settings,
  site: Site | undefined,
  checked: Conclusion,
): Promise<Conclusion> {
  const { result } = checked;
  const reason = `The check of ${result.release} failed (--rollback-unverified)`;
  try {
    const back = await rollBack(server, { ...settings, expect: result.release, reason }, site);
    const facts = back.facts.fatal ? checked.facts : back.facts;
    const message = lines(result.message, `The rollback gave ${back.result.outcome}: ${back.result.message}`);
    return { result: { ...result, message, live: facts.live, state: back.result.state }, facts };
  } catch (error) {
    return {
      ...checked,
      result: { ...result, message: lines(result.message, `The rollback failed: ${errorText(error)}`) },
    };
  }
}

function warnOfRolledBackCommit(reply: Reply, commit: string | undefined, settings: Settings): void {
  const undone = commit && reply.undone_passport.find((passport): boolean => passport?.commit === commit);
  if (!undone || reply.outcome !== "accepted") return;
  log.warn(
    `Commit ${commit.slice(0, 8)} was rolled back as ${undone.release}, and this pipeline publishes it again.\n` +
      `To keep scheduled pipelines from doing that, freeze after a rollback: ${howTo("freeze", "freeze", settings)}.`,
  );
}
