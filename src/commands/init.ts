import { lines, quote } from "../base/text.ts";
import { bindingOf, pipelineOf } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { describeUnsettled } from "../report/unsettled.ts";
import { decide } from "../steps/decide.ts";

export function run(settings: Settings): Promise<Result> {
  const { generation, adopt } = settings;
  const pipeline = generation === undefined ? pipelineOf(settings) : undefined;
  const request = {
    command: "init",
    ...bindingOf(settings),
    generation,
    default_generation: pipeline && pipeline - 1,
    adopt,
  };
  return decide(settings, request, (reply: Reply): string => {
    const binding = `project ${quote(reply.project ?? "")}, stream ${quote(reply.stream ?? "")}, at generation ${reply.generation}`;
    if (reply.cause === "unchanged") return `The root was initialised already, for ${binding}.\n${unchanged(reply)}`;
    return lines(
      `The root is initialised for ${binding}.`,
      adopt && `${reply.live} is a copy of ${quote(adopt)}. Point the web server at ${quote(`${reply.root}/current`)}.`,
      !adopt && unchanged(reply),
      reply.state === "settled" ? "Pipelines above that number can publish now." : describeUnsettled(reply, settings),
    );
  });
}
