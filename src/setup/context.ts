import type { Site } from "../check/site.ts";
import { readJob } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Servers } from "../protocol/servers.ts";
import type { Result } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";
import type { GitlabView } from "./gitlab-view.ts";
import type { SetupRecord } from "./record.ts";
import { environmentOf, type Wishes } from "./wishes.ts";

type InitFields = Pick<Wishes, "generation" | "adopt" | "previews"> & { pipeline: number | undefined };

/** Commands do not import each other, so setup is handed those that it runs. */
export interface Commands {
  init: (options: RootOptions & InitFields) => Promise<Result>;
  doctor: (options: RootOptions & { site: Site | undefined }) => Promise<Result>;
}

/** What all steps of one run share. */
export interface Context {
  wishes: Wishes;
  view: GitlabView;
  commands: Commands;
  servers: Servers;
  record: SetupRecord;
}

export function projectOf({ wishes, view }: Context): string | undefined {
  return wishes.project ?? view.project?.binding;
}

export function rootOptions(fleet: Fleet, context: Context): RootOptions {
  const { wishes } = context;
  return {
    connect: async (): Promise<Fleet> => fleet,
    binding: { project: projectOf(context), stream: wishes.previews ? undefined : environmentOf(wishes) },
    job: readJob({}),
  };
}
