import type { Facts } from "../protocol/reply.ts";
import type { Result } from "../report/result.ts";
import { carryOut } from "../steps/carry-out.ts";
import type { RootOptions } from "../steps/root.ts";

export interface ApproveOptions extends RootOptions {
  pipeline: number;
  reason: string | undefined;
}

export function approve({ pipeline, reason, ...root }: ApproveOptions): Promise<Result> {
  const describe = ({ freeze }: Facts): string =>
    freeze === undefined
      ? `Pipeline ${pipeline} may publish now, even if its commit was rolled back.`
      : `Pipeline ${pipeline}, and no other, may publish now. The root stays frozen.`;
  const isThere = ({ cause, passport }: Facts): boolean =>
    cause === "stale-approval" && passport?.pipeline_id === pipeline;
  return carryOut(root, "approve", { pipeline, reason }, describe, isThere);
}
