import { errorText, lines } from "../base/text.ts";
import type { Site } from "../check/site.ts";
import { recordDeployment } from "../gitlab/deployment.ts";
import type { Job } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Facts } from "../protocol/reply.ts";
import type { Binding } from "../protocol/request.ts";
import { howToUndo } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import type { Checked } from "./check-switch.ts";
import { rollBack } from "./roll-back.ts";

export interface UnverifiedOptions {
  rollBack: boolean;
  binding: Binding;
  site: Site | undefined;
  job: Job;
}

interface Aftermath {
  /** Undefined if nobody can tell what is live. */
  facts: Facts | undefined;
  /** What became of the rollback. */
  account?: string;
  /** The rollback, if it switched any server or may have. */
  rollback?: Result;
}

/** What follows a publish whose check failed. The first line of its message is true of the site as it is left. */
export async function handleUnverified(fleet: Fleet, checked: Checked, options: UnverifiedOptions): Promise<Result> {
  const { result, details } = checked;
  const after: Aftermath = options.rollBack ? await tryRollBack(fleet, checked, options) : { facts: checked.facts };
  const { facts, account, rollback } = after;
  if (facts) await recordDeployment(options.job, facts);
  const message =
    facts && facts.live === result.release
      ? lines(result.message, account, "It stays live.", howToUndo(facts, options.job))
      : lines(`${result.release} failed its check, and ${describeFate(after)}.`, details, account);
  const outcome = !facts ? "unknown" : rollback?.outcome === "partial" ? "partial" : "unverified";
  return { ...result, outcome, message, live: facts?.live, state: facts?.state, servers: rollback?.servers };
}

/** An ordinary rollback, which the server refuses if another release has gone live meanwhile. */
async function tryRollBack(
  fleet: Fleet,
  checked: Checked,
  { binding, site, job }: UnverifiedOptions,
): Promise<Aftermath> {
  if (!checked.mayRollBack)
    return { facts: checked.facts, account: "It was not rolled back: that would cure nothing." };
  const expect = checked.result.release ?? "";
  const reason = `The check of ${expect} failed (--rollback-unverified)`;
  try {
    const { result, facts } = await rollBack(fleet, { ...binding, expect, reason, automatic: true }, site, job);
    const hasSwitched = result.check !== undefined;
    // A refusal's own message says that the site did not change, which is not true of this job.
    const account = `The rollback gave ${result.outcome}: ${hasSwitched ? result.message : result.why}`;
    if (result.outcome === "unknown") return { facts: undefined, account, rollback: result };
    return { facts: facts.fatal ? checked.facts : facts, account, rollback: hasSwitched ? result : undefined };
  } catch (error) {
    return { facts: undefined, account: `The rollback failed: ${errorText(error)}` };
  }
}

function describeFate({ facts, rollback }: Aftermath): string {
  if (!facts) return "may or may not have been rolled back";
  if (rollback?.outcome === "partial") return "was rolled back on some servers only";
  return `${rollback ? "was rolled back" : "has been replaced"}: the site serves ${facts.live ?? "no release"}`;
}
