import { lines } from "../base/text.ts";
import { checkSite, describeFinding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import type { Facts } from "../protocol/reply.ts";
import { describeInspection } from "../report/findings.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { watchForSwitch } from "../steps/check-switch.ts";
import type { RootOptions } from "../steps/root.ts";

export interface VerifyOptions extends RootOptions {
  site: Site | undefined;
}

export async function verify({ connect, binding, job, site }: VerifyOptions): Promise<Result> {
  const server = await connect();
  const reply = await server.ask("verify", { ...binding, page: site?.pageFile });
  if (reply.outcome !== "done" && reply.outcome !== "unverified") return rejection(reply, job);
  if (!site || !reply.live) return { ...resultOf(reply, describeFiles(reply)), check: "skipped" };
  const finding = await checkSite(site, reply, watchForSwitch(server, reply.live));
  const result = resultOf(reply, lines(describeFiles(reply), describeFinding(finding, site)));
  return { ...result, outcome: finding.check === "failed" ? "unverified" : result.outcome, check: finding.check };
}

function describeFiles(reply: Facts): string {
  if (!reply.live) return "No release is live, so there is nothing to verify.";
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
