import { lines } from "../base/text.ts";
import { leaderOf } from "../protocol/position.ts";
import type { Reply } from "../protocol/reply.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";
import { reportUpkeep } from "../steps/upkeep.ts";

export interface RemoveOptions extends RootOptions {
  /** Pipelines up to this one are shut out, even if they have not published yet. */
  pipeline: number | undefined;
  reason: string | undefined;
}

export async function remove({ connect, binding, job, pipeline, reason }: RemoveOptions): Promise<Result> {
  const fleet = await connect();
  const reply = leaderOf(await fleet.decide("remove", { ...binding, pipeline, reason }));
  if (reply.outcome !== "done") return rejection(reply, job);
  await reportUpkeep([reply]);
  if (!reply.hook_failed) return resultOf(reply, describeRemoval(reply));
  const problem = "The after-switch hook did not pass; its output is above. A retry runs it again.";
  return { ...resultOf(reply, lines(describeRemoval(reply), problem)), outcome: "unverified" };
}

function describeRemoval({ request, previous, generation }: Reply<"remove">): string {
  return lines(
    previous
      ? `The preview ${request.preview} is removed. It served ${previous}.`
      : `The preview ${request.preview} was not live, so there was nothing to take down.`,
    Boolean(generation) && `Pipelines up to ${generation} are shut out. A higher one brings it back.`,
  );
}
