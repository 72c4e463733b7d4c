import type { Subject } from "../base/outcome.ts";
import { lines, quote } from "../base/text.ts";
import type { Facts } from "../protocol/reply.ts";
import { describeBinding, unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { describeUnsettled } from "../report/unsettled.ts";
import { carryOut } from "../steps/carry-out.ts";
import type { RootOptions } from "../steps/root.ts";

export interface InitOptions extends RootOptions {
  generation: number | undefined;
  /** Without a generation, a new root admits this pipeline and shuts out those before it. */
  pipeline: number | undefined;
  adopt: string | undefined;
  previews?: boolean;
}

export function init({ generation, pipeline, adopt, previews, ...root }: InitOptions): Promise<Result> {
  // Open merge requests have older pipelines, and their previews have nothing to replace.
  const fields = { generation, default_generation: previews ? 0 : pipeline && pipeline - 1, adopt, previews };
  return carryOut(root, "init", fields, (reply: Facts, subject: Subject): string => {
    const binding = `${describeBinding(reply)}, at generation ${reply.generation}`;
    if (reply.cause === "unchanged")
      return `The root was initialised already, for ${binding}.\n${unchanged(reply, subject)}`;
    if (previews) return `The root is initialised for previews of ${binding}. The first publish makes each one.`;
    return lines(
      `The root is initialised for ${binding}.`,
      adopt && `${reply.live} is a copy of ${quote(adopt)}. Point the web server at ${quote(`${reply.root}/current`)}.`,
      !adopt && unchanged(reply, subject),
      reply.state === "settled" ? "Pipelines above that number can publish now." : describeUnsettled(reply, root.job),
    );
  });
}
