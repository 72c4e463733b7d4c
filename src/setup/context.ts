import type { Site } from "../check/site.ts";
import { readJob } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Servers } from "../protocol/servers.ts";
import type { Result } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";
import type { GitlabView } from "./gitlab-view.ts";
import { environmentOf, type SetupOptions } from "./options.ts";
import type { SetupRecord } from "./record.ts";

type InitFields = Pick<SetupOptions, "generation" | "adopt" | "previews"> & { pipeline: number | undefined };

/** Commands do not import each other, so setup is handed those that it runs. */
export interface Commands {
  init: (options: RootOptions & InitFields) => Promise<Result>;
  doctor: (options: RootOptions & { site: Site | undefined }) => Promise<Result>;
}

/** What all steps of one run share. */
export interface Context {
  options: SetupOptions;
  view: GitlabView;
  commands: Commands;
  servers: Servers;
  record: SetupRecord;
}

export function projectOf({ options, view }: Context): string | undefined {
  return options.project ?? view.project?.binding;
}

export function rootOptions(fleet: Fleet, context: Context): RootOptions {
  const { options } = context;
  return {
    connect: async (): Promise<Fleet> => fleet,
    binding: { project: projectOf(context), stream: options.previews ? undefined : environmentOf(options) },
    job: readJob({}),
  };
}
