import { invalid } from "../base/outcome.ts";
import { blameWorkflow } from "../base/previews.ts";
import { quote } from "../base/text.ts";
import type { Decisions, Questions, ReleaseFields } from "../protocol/request.ts";
import { patternsForGrep, withdrawalPatterns } from "../release/globs.ts";
import {
  checkLayout,
  type LayoutOptions,
  pagesAllowedToGo,
  sharedOf,
  webRootOf,
  writableOf,
} from "../release/layout.ts";
import type { Passport } from "../release/passport.ts";
import { type Build, type ScanOptions, scanBuild } from "../release/scan.ts";

/** Where a release comes from. */
export type Origin = Omit<Passport, "format" | "release" | "digest">;

/** What goes into a release, and how it is laid out. */
export type ContentOptions = ScanOptions & LayoutOptions;

/** The release that a pipeline wants to stage or publish, as far as is known before its build is read. */
export interface Candidate {
  origin: Origin;
  /** The digest that a passport demands. */
  digest: string | undefined;
  content: ContentOptions;
  keepReleases: number;
  /** Only for a preview. */
  keepDays: number | undefined;
  checkBody: string | undefined;
  /** Whether this is a CI job that nobody clicked. */
  isUnattended: boolean;
}

export function releaseFields({
  origin,
  digest,
  content,
  keepReleases,
  keepDays,
  checkBody,
  isUnattended,
}: Candidate): ReleaseFields {
  const { pipeline_id: pipeline, ...rest } = origin;
  return {
    pipeline,
    ...rest,
    digest,
    keep: keepReleases,
    keep_days: keepDays,
    web_root: webRootOf(content),
    shared: sharedOf(content),
    writable: writableOf(content),
    exclude: withdrawalPatterns(content.exclude),
    allow: patternsForGrep(content.allow),
    may_lose: pagesAllowedToGo(content).join(" ") || undefined,
    check_body: checkBody,
    unattended: isUnattended,
  };
}

export async function readBuild({ content, digest, keepDays }: Candidate, directory: string): Promise<Build> {
  const build = await scanBuild(directory, content).catch((error: unknown): never => {
    const isPreview = keepDays !== undefined;
    throw isPreview ? blameWorkflow(error) : error;
  });
  if (digest && digest !== build.digest) {
    throw invalid(
      `The build ${quote(directory)} is not the one that its passport describes: it was altered after pack.\nBuild and pack again, and give both commands the same --exclude.`,
    );
  }
  checkLayout(build, content);
  return build;
}

export type Uploading = "stage" | "publish";

/** A request, and the build that goes with it. */
export interface Shipment<Of extends Uploading> {
  command: Of;
  fields: Decisions[Of];
  candidate: Candidate;
  directory: string;
}

export function surveyFields({ command, candidate }: Shipment<Uploading>): Questions["survey"] {
  // A survey withdraws nothing, and must stay small enough for the first round trip.
  return { ...releaseFields(candidate), exclude: [], staging: command === "stage" };
}
