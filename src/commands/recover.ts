import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import type { RecoveryMode } from "../protocol/request.ts";
import { unchanged } from "../report/phrases.ts";
import { type Result, resultOf } from "../report/result.ts";
import { refusalOfAll, unlessApart, withServers } from "../report/servers.ts";
import { checkFields, checkSwitch, speakerOf } from "../steps/check-switch.ts";
import type { RootOptions } from "../steps/root.ts";

export interface RecoverOptions extends RootOptions {
  mode: RecoveryMode;
  reason: string;
  allowDamaged: boolean;
  site: Site | undefined;
}

export async function recover(options: RecoverOptions): Promise<Result> {
  const { binding, job, mode, reason, allowDamaged, site } = options;
  const fleet = await options.connect();
  const fields = { ...binding, ...checkFields(site), mode, reason, allow_damaged: allowDamaged };
  const answers = await fleet.decide("recover", fields);
  const speaker = speakerOf(answers);
  if (!speaker) return refusalOfAll(answers, job);
  if (speaker.cause === "unchanged") {
    return withServers(resultOf(speaker, `The root was settled already. ${unchanged(speaker)}`), answers, job);
  }
  const headline = `The root is settled at generation ${speaker.generation}, and ${speaker.release ?? "no release"} is live.`;
  const recovered = answers.filter(({ cause }): boolean => cause !== "unchanged");
  const { result, facts } = await checkSwitch(recovered, speaker, site, headline);
  await recordDeployment(job, facts);
  return unlessApart(withServers(result, answers, job), answers, job);
}
