import { invalid } from "../base/outcome.ts";
import { requiredSite } from "../check/site.ts";
import { bindingOf, reasonOf } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { rejection, resultOf } from "../report/causes.ts";
import { unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { checkFields, conclude } from "../steps/conclude.ts";

export async function run(settings: Settings): Promise<Result> {
  const [mode, ...others] = (["finish", "keep", "restore"] as const).filter((name): boolean => settings[name]);
  if (!mode || others.length > 0) {
    throw invalid("recover needs exactly one of --finish, --keep and --restore.\nRun pawl status to see which apply.");
  }
  const reason = reasonOf(settings);
  const site = requiredSite(settings);
  const request = { command: "recover", mode, reason, allow_damaged: settings.allowDamaged, ...bindingOf(settings) };
  return withServer(settings, async (server: Server): Promise<Result> => {
    const reply = await server.decide({ ...request, ...checkFields(site) });
    if (reply.outcome !== "done") return rejection(reply, settings);
    if (reply.cause === "unchanged") return resultOf(reply, `The root was settled already. ${unchanged(reply)}`);
    const headline = `The root is settled at generation ${reply.generation}, and ${reply.release ?? "no release"} is live.`;
    const { result, facts } = await conclude(server, settings, site, reply, headline);
    await recordDeployment(settings.job, facts);
    return result;
  });
}
