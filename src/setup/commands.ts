// The commands that setup runs. Commands do not import each other, so it is handed them.
import { OutcomeError } from "../base/outcome.ts";
import { lines, quote } from "../base/text.ts";
import type { Site } from "../check/site.ts";
import type { Launch } from "../connection/launch.ts";
import { readJob } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Servers } from "../protocol/servers.ts";
import type { Finding } from "../report/doctor.ts";
import type { Result } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";
import type { GitlabView } from "./gitlab-view.ts";
import type { Machine } from "./machine.ts";
import type { SetupRecord } from "./record.ts";
import { environmentOf, type Wishes } from "./wishes.ts";

type InitFields = Pick<Wishes, "generation" | "adopt" | "previews"> & { pipeline: number | undefined };

export interface Commands {
  init: (options: RootOptions & InitFields) => Promise<Result>;
  doctor: (options: RootOptions & { site: Site | undefined }) => Promise<Result>;
}

export interface Context {
  wishes: Wishes;
  view: GitlabView;
  commands: Commands;
  servers: Servers;
  record: SetupRecord;
}

export function projectOf({ wishes, view }: Pick<Context, "wishes" | "view">): string | undefined {
  return wishes.project ?? view.project?.binding;
}

/**
 * Runs as the new user, over the admin's login: a restricted key could not adopt a directory outside the root.
 * It also runs on an initialised root, where it changes nothing but refuses another project's or stream's.
 */
export async function initialise(machine: Machine, context: Context): Promise<void> {
  const { wishes, view, record } = context;
  const { place, address } = machine;
  const project = projectOf(context);
  if (!project) {
    if (!place.isInitialised)
      leaveInit(wishes, record, "Setup does not know the project, so it did not initialise the root.");
    return;
  }
  if (view.project && project !== view.project.binding) {
    record.leave(
      `Jobs call their project ${view.project.binding}, so set the variable PAWL_PROJECT to ${quote(project)}.`,
    );
  }
  if (place.isInitialised) {
    if (!record.isDryRun) await runInit(machine, context);
    return;
  }
  const adopted = wishes.adopt
    ? `, with a copy of ${quote(wishes.adopt)}`
    : place.hasCurrent
      ? ", with the site that is there"
      : "";
  await record.change(address.name, `Initialise the root for ${quote(project)}${adopted}.`, () =>
    runInit(machine, context),
  );
}

async function runInit(machine: Machine, context: Context): Promise<void> {
  const { wishes, view, commands, servers, record } = context;
  const { admin, user, target, place } = machine;
  const { generation, adopt, previews } = wishes;
  const launch = (program: string): Launch => admin.launchAs(user, program);
  const fleet = await servers.open([target], { ...wishes.connection, launch });
  // As if the latest pipeline ran the init job. An empty root admits any, so that it holds back no other server.
  const hasSite = place.hasCurrent || adopt !== undefined;
  const pipeline = hasSite ? await view.project?.latestPipeline().catch((): undefined => undefined) : 1;
  const result = await commands.init({ ...rootOptions(fleet, context), generation, pipeline, adopt, previews });
  const needsGeneration = generation === undefined && ["no-generation", "zero"].includes(result.cause ?? "");
  if (needsGeneration) {
    leaveInit(wishes, record, "The root has a site, and init needs --generation to know which pipelines to shut out.");
  } else if (!["done", "blocked"].includes(result.outcome)) {
    throw new OutcomeError(
      result.outcome,
      lines(`${machine.address.name}: init did not take the root.`, result.message),
    );
  }
}

function leaveInit(wishes: Wishes, record: SetupRecord, why: string): void {
  const job = `In the first pipeline, run ${environmentOf(wishes)}:init before you publish.`;
  const step = lines(
    why,
    wishes.adopt
      ? "Run setup again with --gitlab, or --project and --generation: a job's key cannot adopt a directory outside the root."
      : job,
  );
  record.leave(step);
}

/** What doctor finds with a job's login. What the user has yet to do is no problem. */
export async function examine(fleet: Fleet, machine: Machine, context: Context): Promise<Finding[]> {
  const { wishes, commands } = context;
  const result = await commands.doctor({
    ...rootOptions(fleet, context),
    site: wishes.previews ? undefined : wishes.site,
  });
  const awaitsInit = result.state === "uninitialised" && !machine.place.isInitialised;
  return ((result.extra?.findings ?? []) as Finding[]).flatMap((finding: Finding): Finding[] => {
    const { subject, status, text } = finding;
    if (subject === "url" && wishes.previews) return [];
    if (subject === "state" && awaitsInit) return [{ subject, status: "warning", text: "Not initialised yet." }];
    if (subject !== "url" || status !== "problem") return [finding];
    return [{ subject, status: "warning", text: lines(text, "That is expected until the web server has the block.") }];
  });
}

function rootOptions(fleet: Fleet, context: Context): RootOptions {
  const { wishes } = context;
  return {
    connect: async (): Promise<Fleet> => fleet,
    binding: { project: projectOf(context), stream: wishes.previews ? undefined : environmentOf(wishes) },
    job: readJob({}),
  };
}
