import { howTo } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { carryOut } from "../steps/carry-out.ts";
import type { RootOptions } from "../steps/root.ts";

export interface FreezeOptions extends RootOptions {
  reason: string;
}

export function freeze({ reason, ...root }: FreezeOptions): Promise<Result> {
  const describe = (): string =>
    `The root is frozen, and no pipeline is approved. Rollback still works.\nTo let one through, run ${howTo("approve PIPELINE", "approve", root.job)}.`;
  return carryOut(root, "freeze", { reason }, describe);
}
