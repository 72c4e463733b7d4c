import type { Answer } from "../protocol/fleet.ts";
import { hasPosition, isSameRelease, leaderOf } from "../protocol/position.ts";
import { isPreviewList, listPreviews } from "../report/previews.ts";
import { rejection } from "../report/rejection.ts";
import type { Result } from "../report/result.ts";
import { sideBySide, unlessApart } from "../report/servers.ts";
import { describeStatus, statusJournalLines, withoutTarget } from "../report/status.ts";
import type { RootOptions } from "../steps/root.ts";

export async function status({ connect, binding, job }: RootOptions): Promise<Result> {
  const fleet = await connect();
  const answers = await fleet.ask("status", { ...binding, limit: statusJournalLines });
  const placed = answers.filter(hasPosition);
  const isOneTarget = placed.every(({ rollback_target: own }): boolean =>
    isSameRelease(own, placed[0]?.rollback_target),
  );
  const describe = (reply: Answer<"status">): Result => {
    if (reply.fatal || reply.outcome === "refused") return rejection(reply, job);
    return isPreviewList(reply) ? listPreviews(reply) : describeStatus(reply, job, isOneTarget);
  };
  const result = sideBySide(answers, describe);
  return unlessApart(isOneTarget ? result : withoutTarget(result, leaderOf(placed)), answers, job);
}
