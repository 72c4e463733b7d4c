import { warmUpCheck } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import { markDryRun } from "../report/dry-run.ts";
import type { Result } from "../report/result.ts";
import { rollBack } from "../steps/roll-back.ts";
import type { RootOptions } from "../steps/root.ts";

export interface RollbackOptions extends RootOptions {
  expect: string;
  to: string | undefined;
  reason: string;
  allowDamaged: boolean;
  dryRun: boolean;
  site: Site | undefined;
}

export async function rollback(options: RollbackOptions): Promise<Result> {
  const { binding, job, expect, to, reason, allowDamaged, dryRun, site } = options;
  warmUpCheck(site);
  const fields = { ...binding, expect, to, reason, allow_damaged: allowDamaged, dry_run: dryRun };
  const { result, facts } = await rollBack(await options.connect(), fields, site, job);
  if (dryRun) return markDryRun(result);
  if (result.check) await recordDeployment(job, facts);
  return result;
}
