import { invalid } from "../base/outcome.ts";
import { bindingOf, pipelineOf } from "../cli/identity.ts";
import { parseValue, type Settings } from "../cli/settings.ts";
import * as values from "../cli/values.ts";
import type { Result } from "../report/result.ts";
import { decide } from "../steps/decide.ts";

export function run(settings: Settings): Promise<Result> {
  const { argument, reason } = settings;
  const pipeline =
    argument === undefined ? pipelineOf(settings) : parseValue(values.pipelineId, argument, "The pipeline id");
  if (pipeline === undefined) throw invalid("No pipeline was named.\nGive its id, as in pawl approve 103.");
  return decide(
    { ...settings, pipelineId: pipeline },
    { command: "approve", ...bindingOf(settings), pipeline, reason },
    (): string => `Pipeline ${pipeline}, and no other, may publish now. The root stays frozen.`,
  );
}
