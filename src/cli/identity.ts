import { hostname } from "node:os";
import { invalid } from "../base/outcome.ts";
import type { Binding } from "../protocol/request.ts";
import { parseValue, required, type Settings } from "./settings.ts";
import * as values from "./values.ts";

/** The project and stream that the flags or the job name. What they leave open is the root's own. */
export function bindingOf({ project, stream, job }: Settings): Binding {
  return { project: project ?? job.project, stream: stream ?? job.environment };
}

export function pipelineOf({ pipelineId, job }: Settings): number | undefined {
  if (pipelineId !== undefined || job.pipelineId === undefined) return pipelineId;
  if (job.isChildPipeline) {
    throw invalid(
      "This is a child pipeline, whose own number does not follow the order of its parents.\n" +
        "In the trigger job, set the variable PAWL_PIPELINE_ID to $CI_PIPELINE_ID.",
    );
  }
  return parseValue(values.pipelineId, job.pipelineId, "CI_PIPELINE_ID");
}

export function whoOf({ job }: Settings): string {
  const person = job.user ?? `${process.env.USER ?? `uid ${process.getuid?.()}`}@${hostname()}`;
  return job.url ? `${person} in ${job.url}` : person;
}

export function reasonOf(settings: Settings): string {
  return required(settings.reason ?? (settings.job.url && `Clicked by ${whoOf(settings)}`), "reason");
}
