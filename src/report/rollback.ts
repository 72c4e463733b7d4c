import type { Subject } from "../base/outcome.ts";
import { lines } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import type { Facts, SwitchReply } from "../protocol/reply.ts";
import type { RollbackFields } from "../protocol/request.ts";
import { describeChanges } from "./dry-run.ts";
import { howToUndo } from "./phrases.ts";
import type { Result } from "./result.ts";

/** The headline of a rollback that went back, went forward, or found its target live. */
export function describeRollback(reply: Facts, { expect }: RollbackFields, subject: Subject, job: Job): string {
  const { outcome, release, previous = "", undone, generation, rollback_target: next } = reply;
  if (outcome === "already-live") {
    return expect === "current"
      ? `${release} was live already. ${subject} did not change.`
      : `This rollback was done already. ${subject} did not change and serves ${release}.`;
  }
  const fate = undone.includes(previous) ? "" : ", which does not count as rolled back";
  const sameCommit = undone.includes(previous) && describeSameCommit(reply);
  return lines(
    `${release} is live again, in place of ${previous}${fate}. Pipelines up to ${generation} stay shut out.`,
    sameCommit,
    sameCommit &&
      (next ? lines(`The next step back is ${next}.`, howToUndo(reply, job)) : "There is no further step back."),
  );
}

export function describeRollbackDryRun(reply: SwitchReply): Result {
  const result = describeChanges(reply);
  return { ...result, message: lines(result.message, reply.outcome === "rolled-back" && describeSameCommit(reply)) };
}

function describeSameCommit({ release, release_commit: commit, previous_commit }: Facts): string | undefined {
  if (commit === undefined || commit !== previous_commit) return undefined;
  return `${release} was built from the same commit, ${commit.slice(0, 8)}, so a fault in the code is still there.`;
}
