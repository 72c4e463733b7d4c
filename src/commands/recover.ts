import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import type { RecoveryMode } from "../protocol/request.ts";
import { unchanged } from "../report/phrases.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { checkFields, checkSwitch } from "../steps/check-switch.ts";
import type { RootOptions } from "../steps/root.ts";

export interface RecoverOptions extends RootOptions {
  mode: RecoveryMode;
  reason: string;
  allowDamaged: boolean;
  site: Site | undefined;
}

export async function recover(options: RecoverOptions): Promise<Result> {
  const { binding, job, mode, reason, allowDamaged, site } = options;
  const server = await options.connect();
  const fields = { ...binding, ...checkFields(site), mode, reason, allow_damaged: allowDamaged };
  const reply = await server.decide("recover", fields);
  if (reply.outcome !== "done") return rejection(reply, job);
  if (reply.cause === "unchanged") return resultOf(reply, `The root was settled already. ${unchanged(reply)}`);
  const headline = `The root is settled at generation ${reply.generation}, and ${reply.release ?? "no release"} is live.`;
  const { result, facts } = await checkSwitch(server, site, reply, headline);
  await recordDeployment(job, facts);
  return result;
}
