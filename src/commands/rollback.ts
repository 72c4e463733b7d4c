import { warmUpCheck } from "../check/poll.ts";
import { requiredSite, type Site } from "../check/site.ts";
import { bindingOf, pipelineOf, reasonOf } from "../cli/identity.ts";
import { required, type Settings } from "../cli/settings.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { rejection } from "../report/causes.ts";
import { foretell, markDryRun } from "../report/dry-run.ts";
import type { Result } from "../report/result.ts";
import { type Conclusion, checkFields, conclude } from "../steps/conclude.ts";

export async function run(given: Settings): Promise<Result> {
  const own = given.expect ?? (given.job.pipelineId && pipelineOf(given)?.toString());
  const settings = { ...given, expect: required(own, "expect"), reason: reasonOf(given) };
  const site = requiredSite(settings);
  warmUpCheck(site);
  return withServer(settings, async (server: Server): Promise<Result> => {
    const { result, facts } = await rollBack(server, settings, site);
    if (settings.dryRun) return markDryRun(result);
    if (result.check) await recordDeployment(settings.job, facts);
    return result;
  });
}

export async function rollBack(server: Server, settings: Settings, site: Site | undefined): Promise<Conclusion> {
  const { expect, to, reason, allowDamaged, dryRun } = settings;
  const reply = await server.decide({
    command: "rollback",
    ...bindingOf(settings),
    ...checkFields(site),
    ...{ expect, to, reason, allow_damaged: allowDamaged, dry_run: dryRun },
  });
  if (reply.outcome !== "rolled-back" && reply.outcome !== "already-live")
    return { result: rejection(reply, settings), facts: reply };
  if (dryRun) return { result: foretell(reply), facts: reply };
  const headline =
    reply.outcome === "rolled-back"
      ? `${reply.release} is live again, in place of ${reply.previous}. Pipelines up to ${reply.generation} stay shut out.`
      : `This rollback was done already. The site did not change and serves ${reply.release}.`;
  return conclude(server, settings, site, reply, headline);
}
