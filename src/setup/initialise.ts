import { OutcomeError } from "../base/outcome.ts";
import { lines, quote } from "../base/text.ts";
import type { Launch } from "../connection/launch.ts";
import { type Context, projectOf, rootOptions } from "./context.ts";
import type { Machine } from "./machine.ts";
import { environmentOf } from "./options.ts";

/** Gives whether the root is initialised afterwards. */
export async function initialise(machine: Machine, context: Context): Promise<boolean> {
  const { options, view, record } = context;
  const project = projectOf(context);
  if (project && view.project && project !== view.project.binding) {
    record.leave(
      `Jobs call their project ${view.project.binding}, so set the variable PAWL_PROJECT to ${quote(project)}.`,
    );
  }
  if (machine.place.isInitialised) {
    // That changes nothing, unless the first init was cut short.
    if (project && !record.isDryRun) await runInit(machine, undefined, context);
    return true;
  }
  if (!project) return leaveInit("Setup does not know the project, so it did not initialise the root.", context);
  const site = describeSite(machine, context);
  // As if the latest pipeline ran the init job. An empty root admits any, so that it holds back no other server.
  const pipeline = site ? await view.project?.latestPipeline().catch((): undefined => undefined) : 1;
  if (site && options.generation === undefined && (pipeline ?? 1) === 1) {
    return leaveInit("To adopt a site, init needs --generation: the last pipeline that must not publish.", context);
  }
  const what = `Initialise the root for ${quote(project)}${site ? `, with ${site}` : ""}.`;
  await record.change(machine.address.name, what, () => runInit(machine, pipeline, context));
  return true;
}

function describeSite({ place }: Machine, { options: { adopt } }: Context): string | undefined {
  if (adopt) return `a copy of ${quote(adopt)}`;
  return place.hasCurrent ? "the site that is there" : undefined;
}

/** As the new user, over the admin's login: a restricted key could not adopt a directory outside the root. */
async function runInit(machine: Machine, pipeline: number | undefined, context: Context): Promise<void> {
  const { options, commands, servers } = context;
  const { generation, adopt, previews } = options;
  const launch = (program: string): Launch => machine.admin.launchAs(machine.user, program);
  const fleet = await servers.open([machine.target], { ...options.connection, launch });
  const { outcome, message } = await commands.init({
    ...rootOptions(fleet, context),
    generation,
    pipeline,
    adopt,
    previews,
  });
  // A root that needs recovery still gets its new script, and doctor names the way out.
  if (outcome === "done" || outcome === "blocked") return;
  throw new OutcomeError(outcome, lines(`${machine.address.name}: init did not take the root.`, message));
}

function leaveInit(why: string, context: Context): false {
  const { options, record } = context;
  const missing = [
    ...(projectOf(context) ? [] : ["--project"]),
    ...(options.generation === undefined ? ["--generation"] : []),
  ];
  const byJob = `In the first pipeline, run ${environmentOf(options)}:init before you publish.`;
  const bySetup = `Run setup again with ${missing.join(" and ")}: a job's key cannot adopt a directory outside the root.`;
  record.leave(lines(why, options.adopt ? bySetup : byJob));
  return false;
}
