import { lines } from "../base/text.ts";
import { checkSite, describeFinding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import type { Answer } from "../protocol/fleet.ts";
import { leaderOf } from "../protocol/position.ts";
import type { Facts } from "../protocol/reply.ts";
import { describeInspection, describeLostRecords } from "../report/findings.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { sideBySide, unlessApart } from "../report/servers.ts";
import { watchForSwitch } from "../steps/check-switch.ts";
import { askForFiles } from "../steps/holds.ts";
import type { RootOptions } from "../steps/root.ts";

export interface VerifyOptions extends RootOptions {
  site: Site | undefined;
}

export async function verify({ connect, binding, job, site }: VerifyOptions): Promise<Result> {
  const fleet = await connect();
  const answers = await fleet.ask("verify", { ...binding, page: site?.pageFile });
  const verified = answers.filter(({ outcome }): boolean => outcome === "done" || outcome === "unverified");
  const leader = verified.length > 0 ? leaderOf(verified) : undefined;
  const questions = leader && { holds: askForFiles(leader.server), isSuperseded: watchForSwitch(verified) };
  const finding = site && leader?.live ? await checkSite(site, leader, questions) : undefined;
  const describe = (reply: Answer<"verify">): Result => {
    if (!verified.includes(reply)) return rejection(reply, job);
    const result: Result = { ...resultOf(reply, describeFiles(reply)), check: finding?.check ?? "skipped" };
    if (!site || !finding || reply !== leader) return result;
    const message = lines(result.message, describeFinding(finding, site));
    return { ...result, message, outcome: finding.check === "failed" ? "unverified" : result.outcome };
  };
  return unlessApart(sideBySide(answers, describe), answers, job);
}

function describeFiles(reply: Facts): string {
  if (!reply.live) return "No release is live, so there is nothing to verify.";
  if (reply.cause === "no-records") return `${describeLostRecords(reply)}\nPublish a new pipeline.`;
  if (reply.outcome === "unverified") {
    return lines(
      `${reply.live} is not as it was published.`,
      describeInspection(reply),
      "A new pipeline's release has none of this. Name what the site writes with --shared, or a cache with --writable.",
    );
  }
  return reply.passport
    ? `Every file of ${reply.live} is as it was published.`
    : `${reply.live} was adopted, so there is nothing to compare its files with.`;
}
