import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import type { Answer } from "../protocol/fleet.ts";
import { leaderOf } from "../protocol/position.ts";
import type { RecoveryMode } from "../protocol/request.ts";
import { unchanged } from "../report/phrases.ts";
import { type Result, resultOf } from "../report/result.ts";
import { refusalOfAll, subjectOf, unlessApart, withServers } from "../report/servers.ts";
import { checkFields, checkSwitch, mainAnswerOf } from "../steps/check-switch.ts";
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
  const main = mainAnswerOf(answers);
  if (!main) return refusalOfAll(answers, job);
  const result =
    main.cause === "unchanged"
      ? resultOf(main, `The root was settled already. ${unchanged(main, subjectOf(answers))}`)
      : await checkRecovered(answers, main, options);
  return unlessApart(withServers(result, answers, job), answers, job);
}

async function checkRecovered(
  answers: readonly Answer<"recover">[],
  main: Answer<"recover">,
  { site, job }: RecoverOptions,
): Promise<Result> {
  const { server, generation, release = "no release" } = main;
  const where = answers.length > 1 ? ` on ${server.name}` : "";
  const headline = `The root is settled at generation ${generation}, and ${release} is live${where}.`;
  const recovered = answers.filter(({ cause }): boolean => cause !== "unchanged");
  const { result, facts, recording } = await checkSwitch(recovered, main, site, headline);
  await recording;
  // A server that needed no recovery may have taken a later decision.
  await recordDeployment(job, leaderOf([facts, ...answers.filter(({ cause }): boolean => cause === "unchanged")]));
  return result;
}
