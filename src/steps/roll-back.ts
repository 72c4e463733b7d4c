import type { Site } from "../check/site.ts";
import type { Job } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import { leaderOf } from "../protocol/position.ts";
import type { RollbackFields } from "../protocol/request.ts";
import { describeRollback, describeRollbackDryRun } from "../report/rollback.ts";
import { refusalOfAll, subjectOf, withServers } from "../report/servers.ts";
import { type Checked, checkFields, checkSwitch, mainAnswerOf } from "./check-switch.ts";
import { orderRollback } from "./rollback-order.ts";

/** Switches the servers that answer to a release that has been live, and checks it. */
export async function rollBack(
  fleet: Fleet,
  fields: RollbackFields,
  site: Site | undefined,
  job: Job,
): Promise<Checked> {
  const answers = await orderRollback(fleet, { ...fields, ...checkFields(site) });
  if ("refused" in answers) return { result: refusalOfAll(answers.refused, job), facts: leaderOf(answers.refused) };
  const main = mainAnswerOf(answers);
  if (!main) return { result: refusalOfAll(answers, job), facts: leaderOf(answers) };
  const checked: Checked = fields.dry_run
    ? { result: describeRollbackDryRun(main), facts: main }
    : await checkSwitch(answers, main, site, describeRollback(main, fields, subjectOf(answers), job));
  await checked.recording;
  return { ...checked, result: withServers(checked.result, answers, job) };
}
