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
}

export function init({ generation, pipeline, adopt, ...root }: InitOptions): Promise<Result> {
  const fields = { generation, default_generation: pipeline && pipeline - 1, adopt };
  return carryOut(root, "init", fields, (reply: Facts): string => {
    const binding = `${describeBinding(reply)}, at generation ${reply.generation}`;
    if (reply.cause === "unchanged") return `The root was initialised already, for ${binding}.\n${unchanged(reply)}`;
    return lines(
      `The root is initialised for ${binding}.`,
      adopt && `${reply.live} is a copy of ${quote(adopt)}. Point the web server at ${quote(`${reply.root}/current`)}.`,
      !adopt && unchanged(reply),
      reply.state === "settled" ? "Pipelines above that number can publish now." : describeUnsettled(reply, root.job),
    );
  });
}
