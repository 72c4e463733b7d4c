import { quote } from "../base/text.ts";
import { reasonOf } from "../cli/identity.ts";
import { required, type Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { decide } from "../steps/decide.ts";

export function run(settings: Settings): Promise<Result> {
  const request = {
    command: "reset",
    expect_generation: required(settings.expectGeneration, "expectGeneration"),
    generation: required(settings.generation, "generation"),
    reason: reasonOf(settings),
    // Only a flag rebinds the root, never the job that this happens to run in.
    project: settings.project,
    stream: settings.stream,
  };
  return decide(
    settings,
    request,
    (reply: Reply): string =>
      `The generation is ${reply.generation}, for project ${quote(reply.project ?? "")}, stream ${quote(reply.stream ?? "")}.\n${unchanged(reply)}`,
  );
}
