import type { Site } from "../check/site.ts";
import type { Job } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import { leaderOf } from "../protocol/position.ts";
import type { RollbackFields } from "../protocol/request.ts";
import { describeChanges } from "../report/dry-run.ts";
import { describeRollback } from "../report/rollback.ts";
import { refusalOfAll, withServers } from "../report/servers.ts";
import { agreeOnRollback } from "./agree.ts";
import { type Checked, checkFields, checkSwitch, speakerOf } from "./check-switch.ts";

/** Switches the servers that answer to a release that has been live, and checks it. */
export async function rollBack(
  fleet: Fleet,
  fields: RollbackFields,
  site: Site | undefined,
  job: Job,
): Promise<Checked> {
  const { order, absent, refused } = await agreeOnRollback(fleet, fields);
  if (refused) return { result: refusalOfAll(refused, job), facts: leaderOf(refused) };
  const asked = await fleet.without(absent).decide("rollback", { ...fields, ...order, ...checkFields(site) });
  const answers = fleet.inOrder([...asked, ...absent]);
  const speaker = speakerOf(asked);
  if (!speaker) return { result: refusalOfAll(answers, job), facts: leaderOf(answers) };
  const checked = fields.dry_run
    ? { result: describeChanges(speaker), facts: speaker }
    : await checkSwitch(asked, speaker, site, describeRollback(speaker));
  return { ...checked, result: withServers(checked.result, answers, job) };
}
