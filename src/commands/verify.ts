import { lines } from "../base/text.ts";
import { checkSite, describeFinding } from "../check/poll.ts";
import { siteOf } from "../check/site.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { describeDamage, rejection, resultOf } from "../report/causes.ts";
import type { Result } from "../report/result.ts";
import { watchForSwitch } from "../steps/conclude.ts";

export function run(settings: Settings): Promise<Result> {
  const site = siteOf(settings);
  return withServer(settings, async (server: Server): Promise<Result> => {
    const reply = await server.ask({ command: "verify", page: site?.pageFile });
    if (reply.outcome !== "done" && reply.outcome !== "unverified") return rejection(reply, settings);
    if (!site || !reply.live) return { ...resultOf(reply, describeFiles(reply)), check: "skipped" };
    const finding = await checkSite(site, reply, watchForSwitch(server, reply.live));
    const result = resultOf(reply, lines(describeFiles(reply), describeFinding(finding, site)));
    return { ...result, outcome: finding.check === "failed" ? "unverified" : result.outcome, check: finding.check };
  });
}

function describeFiles(reply: Reply): string {
  if (!reply.live) return "No release is live, so there is nothing to verify.";
  if (reply.outcome === "unverified")
    return `${describeDamage(reply)}\nPublish a new pipeline: altered files are sent again.`;
  return reply.passport
    ? `Every file of ${reply.live} is as it was published.`
    : `${reply.live} was adopted, so there is nothing to compare its files with.`;
}
