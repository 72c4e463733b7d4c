import type { Subject } from "../base/outcome.ts";
import type { Facts } from "../protocol/reply.ts";
import { describeBinding, unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { carryOut } from "../steps/carry-out.ts";
import type { RootOptions } from "../steps/root.ts";

/** Here `binding` is the one that the root is to have. */
export interface ResetOptions extends RootOptions {
  expectGeneration: number;
  generation: number;
  reason: string;
}

export function reset({ expectGeneration, generation, reason, ...root }: ResetOptions): Promise<Result> {
  const describe = (reply: Facts, subject: Subject): string =>
    `The generation is ${reply.generation}, for ${describeBinding(reply)}.\n${unchanged(reply, subject)}`;
  const isThere = (reply: Facts): boolean => {
    const { project = reply.project, stream = reply.stream } = root.binding;
    const isBound = project === reply.project && stream === reply.stream;
    return reply.cause === "other-generation" && reply.generation === generation && isBound;
  };
  return carryOut(root, "reset", { expect_generation: expectGeneration, generation, reason }, describe, isThere);
}
