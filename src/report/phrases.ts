import type { Subject } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import type { Facts } from "../protocol/reply.ts";
import type { Binding } from "../protocol/request.ts";

/** Where a job is found. One that is not listed is an operator's job. */
const places: Record<string, string> = {
  init: "",
  publish: "",
  approve: ", in that pipeline",
};

/** How to do something from where the user is: the command, and in CI the job that runs it. */
export function howTo(command: string, jobName: string, { environment }: Job): string {
  const where = places[jobName] ?? ", in a pipeline started from GitLab's page";
  return `pawl ${command}${environment ? ` (or the job ${environment}:${jobName}${where})` : ""}`;
}

export function unchanged({ live, link }: Facts, subject: Subject): string {
  if (live) return `${subject} did not change and serves ${live}.`;
  return link === "none" ? `${subject} did not change, and no release is live.` : `${subject} did not change.`;
}

/** Gives undefined where there is no release to go back to. */
export function howToUndo({ live, passport, rollback_target: target, request }: Facts, job: Job): string | undefined {
  if (!passport || !target) return undefined;
  const id = passport.pipeline_id;
  if (request.preview)
    return `To take ${id} back: pawl rollback --preview ${request.preview} --expect ${live} --reason "…"`;
  return job.environment || passport.pipeline_url
    ? `To take ${id} back, run ${passport.stream}:undo-this-release in pipeline ${id}${passport.pipeline_url ? `: ${passport.pipeline_url}` : "."}`
    : `To take ${id} back: pawl rollback --expect ${live} --reason "…"`;
}

/** Gives undefined unless the stale pipeline's release has been live and is still there. */
export function howToReturn({ past, gone, request }: Facts, { environment, pipelineUrl }: Job): string | undefined {
  const returnable = past.find((release: string): boolean => release.startsWith(`${request.pipeline}-`));
  if (!returnable || gone.includes(returnable)) return undefined;
  return environment
    ? `To make ${returnable} live again, run ${environment}:return-to-this-release in this pipeline${pipelineUrl ? `: ${pipelineUrl}` : "."}`
    : `To make ${returnable} live again: pawl rollback --expect current --to ${returnable} --reason "…"`;
}

/** For a rollback whose target will not do. A job has no flags to change. */
export function howToPickAnother({ environment }: Job): string {
  return environment
    ? `Run ${environment}:return-to-this-release in the pipeline of another release. ${environment}:status lists them, in a pipeline started from GitLab's page.`
    : "Run pawl status to see the releases, and name another with --to.";
}

export function describeBinding({ project = "", stream = "" }: Binding): string {
  return `project ${quote(project)}, stream ${quote(stream)}`;
}
