import type { Facts } from "../protocol/reply.ts";
import type { Result } from "../report/result.ts";
import { carryOut } from "../steps/carry-out.ts";
import type { RootOptions } from "../steps/root.ts";

export interface UnfreezeOptions extends RootOptions {
  reason: string | undefined;
}

export function unfreeze({ reason, ...root }: UnfreezeOptions): Promise<Result> {
  const describe = ({ generation }: Facts): string =>
    `The root is not frozen. Pipelines above ${generation} can publish.`;
  return carryOut(root, "unfreeze", { reason }, describe);
}
