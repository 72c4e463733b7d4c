import { existsSync } from "node:fs";
import { invalid, OutcomeError } from "../base/outcome.ts";
import { type Passport, readPassport } from "../release/passport.ts";
import { describeBinding } from "../report/phrases.ts";
import type { Candidate, Origin } from "../steps/candidate.ts";
import { bindingOf, pipelineOf } from "./identity.ts";
import { required, type Settings } from "./settings.ts";

const defaultStream: string = "production";

export function candidateOf(settings: Settings): Candidate {
  const passport = settings.passport ? readPassport(settings.passport) : undefined;
  const origin = originOf(settings, passport);
  const { keepReleases, checkBody, job } = settings;
  const content = {
    ...settings,
    shared: settings.shared.map((path): string => markDirectory(path, settings.argument)),
  };
  const isUnattended = job.pipelineId !== undefined && !job.isManual;
  const keepDays = settings.preview === undefined ? undefined : settings.keepDays;
  return { origin, digest: passport?.digest, content, keepReleases, keepDays, checkBody, isUnattended };
}

/** A final slash tells the server that a shared path is a directory, even if it has a dot in its name. */
function markDirectory(path: string, build: string | undefined): string {
  return build !== undefined && !path.endsWith("/") && existsSync(`${build}/${path}/`) ? `${path}/` : path;
}

/** The flags and the job say where a release comes from. A passport must agree, and fills the gaps. */
export function originOf(settings: Settings, passport?: Passport): Origin {
  const { project = passport?.project, stream = passport?.stream ?? defaultStream } = bindingOf(settings);
  const pipeline = required(pipelineOf(settings) ?? passport?.pipeline_id, "pipelineId");
  if (passport && pipeline !== passport.pipeline_id) {
    throw invalid(
      `The passport is of pipeline ${passport.pipeline_id}, and this is pipeline ${pipeline}.\nPack and publish in the same pipeline.`,
    );
  }
  if (passport && (project !== (passport.project ?? project) || stream !== passport.stream)) {
    throw new OutcomeError(
      "refused",
      `The passport is for ${describeBinding(passport)}, and this is ${describeBinding({ project, stream })}.\nThe site did not change. Give pawl pack the same --project and --stream.`,
    );
  }
  const { job } = settings;
  const source = passport?.commit ? passport : { commit: job.commit, ref: job.ref, tag: job.tag ? true : undefined };
  const { commit, ref, tag } = source;
  return {
    pipeline_id: pipeline,
    project,
    stream,
    commit,
    ref,
    tag,
    pipeline_url: passport?.pipeline_url ?? job.pipelineUrl,
  };
}
