import type { Site } from "../check/site.ts";
import type { Job } from "../gitlab/job.ts";
import type { RollbackFields } from "../protocol/request.ts";
import type { Server } from "../protocol/server.ts";
import { describeChanges } from "../report/dry-run.ts";
import { rejection } from "../report/rejection.ts";
import { describeRollback } from "../report/rollback.ts";
import { type Checked, checkFields, checkSwitch } from "./check-switch.ts";

/** Switches to a release that has been live, and checks it. */
export async function rollBack(
  server: Server,
  fields: RollbackFields,
  site: Site | undefined,
  job: Job,
): Promise<Checked> {
  const reply = await server.decide("rollback", { ...fields, ...checkFields(site) });
  if (reply.outcome !== "rolled-back" && reply.outcome !== "already-live") {
    return { result: rejection(reply, job), facts: reply };
  }
  if (fields.dry_run) return { result: describeChanges(reply), facts: reply };
  return checkSwitch(server, site, reply, describeRollback(reply));
}
