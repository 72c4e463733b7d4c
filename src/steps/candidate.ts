import { invalid, OutcomeError } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { bindingOf, defaultStream, pipelineOf } from "../cli/identity.ts";
import { required, type Settings } from "../cli/settings.ts";
import type { Request } from "../protocol/wire.ts";
import { assetPattern } from "../release/globs.ts";
import { checkLayout, sharedOf, webRootOf } from "../release/layout.ts";
import { type Passport, readPassport } from "../release/passport.ts";
import { type Build, scanBuild } from "../release/scan.ts";

export type Origin = Omit<Passport, "format" | "release" | "digest">;

/** The release that a pipeline wants to stage or publish, as far as is known before its build is read. */
export interface Candidate {
  /** With the pipeline id, the project and the stream filled in. */
  settings: Settings;
  origin: Origin;
  /** The digest that a passport demands. */
  digest: string | undefined;
}

export function candidateOf(given: Settings): Candidate {
  const passport = given.passport ? readPassport(given.passport) : undefined;
  const origin = originOf(given, passport);
  const settings = { ...given, pipelineId: origin.pipeline_id, project: origin.project, stream: origin.stream };
  return { settings, origin, digest: passport?.digest };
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
      `The passport is for project ${quote(passport.project ?? "")}, stream ${quote(passport.stream)}, and this is project ${quote(project ?? "")}, stream ${quote(stream)}.\nThe site did not change. Give pawl pack the same --project and --stream.`,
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

export function requestFor(command: "stage" | "publish", { settings, origin, digest }: Candidate): Request {
  const { pipeline_id: pipeline, ...rest } = origin;
  return {
    command,
    pipeline,
    ...rest,
    digest,
    keep: settings.keepReleases,
    web_root: webRootOf(settings),
    shared: sharedOf(settings),
    keep_assets: assetPattern(settings),
  };
}

export async function readBuild({ settings, digest }: Candidate, directory: string): Promise<Build> {
  const build = await scanBuild(directory, settings);
  if (digest && digest !== build.digest) {
    throw invalid(
      `The build ${quote(directory)} is not the one that its passport describes: it was altered after pack.\nBuild and pack again, and give both commands the same --exclude.`,
    );
  }
  checkLayout(build, settings);
  return build;
}
