// Settings → each command's own options. Whatever is missing or does not fit is refused here, before any connection.
import { invalid } from "../base/outcome.ts";
import { checkProxies } from "../base/proxy.ts";
import { requiredSite, type Site, siteOf } from "../check/site.ts";
import type { ApproveOptions } from "../commands/approve.ts";
import type { DoctorOptions } from "../commands/doctor.ts";
import type { FreezeOptions } from "../commands/freeze.ts";
import type { HistoryOptions } from "../commands/history.ts";
import type { InitOptions } from "../commands/init.ts";
import type { PackOptions } from "../commands/pack.ts";
import type { PublishOptions } from "../commands/publish.ts";
import type { RecoverOptions } from "../commands/recover.ts";
import type { RemoveOptions } from "../commands/remove.ts";
import type { ResetOptions } from "../commands/reset.ts";
import type { RollbackOptions } from "../commands/rollback.ts";
import type { StageOptions } from "../commands/stage.ts";
import type { UnfreezeOptions } from "../commands/unfreeze.ts";
import type { VerifyOptions } from "../commands/verify.ts";
import { canCallApi } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { ConnectionOptions } from "../protocol/server.ts";
import type { Servers } from "../protocol/servers.ts";
import type { RootOptions } from "../steps/root.ts";
import { candidateOf, originOf } from "./candidate.ts";
import { bindingOf, pipelineOf, reasonOf, whoOf } from "./identity.ts";
import { parseValue, required, type Settings } from "./settings.ts";
import * as values from "./values.ts";

function root(settings: Settings, servers: Servers): RootOptions {
  return {
    connect: (): Promise<Fleet> => servers.open(targetsOf(settings), connection(settings)),
    binding: bindingOf(settings),
    job: settings.job,
  };
}

/** Only flags name the project and stream: any job may look at a root, and none rebinds it by running a reset. */
function namedRoot(settings: Settings, servers: Servers): RootOptions {
  return { ...root(settings, servers), binding: { project: settings.project, stream: settings.stream } };
}

/** For a command that can move `current`. Even with no check, it may call GitLab through a proxy. */
function siteToCheck(settings: Settings): Site | undefined {
  const { job, requireHead } = settings;
  if (canCallApi(job) && (job.environment || requireHead)) checkProxies();
  return requiredSite(settings);
}

export function targetsOf({ target, preview, previews }: Settings): string[] {
  if (target.length > 1 && (preview !== undefined || previews)) {
    throw invalid("Previews live on one server, and the target names several.\nGive them a target of their own.");
  }
  return required(target.length > 0 ? target : undefined, "target");
}

export function connection(settings: Settings): ConnectionOptions {
  const { sshKey, knownHosts, jump, connectTimeout, lockTimeout, hookTimeout, preview, job } = settings;
  const inCi = job.pipelineId !== undefined;
  return { sshKey, knownHosts, jump, connectTimeout, lockTimeout, hookTimeout, preview, inCi, who: whoOf(settings) };
}

export function publish(settings: Settings, servers: Servers): PublishOptions {
  const { argument: directory, requireHead, rollbackUnverified, dryRun } = settings;
  const candidate = candidateOf(settings);
  const site = siteToCheck(settings);
  return { ...root(settings, servers), candidate, directory, site, requireHead, rollbackUnverified, dryRun };
}

export function stage(settings: Settings, servers: Servers): StageOptions {
  return { ...root(settings, servers), candidate: candidateOf(settings), directory: settings.argument ?? "" };
}

export function pack(settings: Settings): PackOptions {
  const path = required(settings.passport, "passport");
  return { path, origin: originOf(settings), directory: settings.argument ?? "", scan: settings };
}

export function rollback(settings: Settings, servers: Servers): RollbackOptions {
  const { to, allowDamaged, dryRun, job } = settings;
  const expect = required(settings.expect ?? (job.pipelineId && pipelineOf(settings)?.toString()), "expect");
  if (expect === "current" && to === undefined) {
    throw invalid(
      "--expect current needs --to: without it, a retry would go back twice.\nName the release to return to, or the one that is live.",
    );
  }
  const reason = reasonOf(settings);
  return { ...root(settings, servers), expect, to, reason, allowDamaged, dryRun, site: siteToCheck(settings) };
}

export function remove(settings: Settings, servers: Servers): RemoveOptions {
  required(settings.preview, "preview");
  return { ...root(settings, servers), pipeline: pipelineOf(settings), reason: settings.reason };
}

export function init(settings: Settings, servers: Servers): InitOptions {
  const { generation, adopt, previews } = settings;
  if (previews && adopt) throw invalid("A root of previews has no site to adopt.\nLeave out --adopt or --previews.");
  const pipeline = generation === undefined ? pipelineOf(settings) : undefined;
  return { ...root(settings, servers), generation, pipeline, adopt, previews };
}

export function recover(settings: Settings, servers: Servers): RecoverOptions {
  const [mode, ...others] = (["finish", "keep", "restore"] as const).filter((name): boolean => settings[name]);
  if (!mode || others.length > 0) {
    throw invalid("recover needs exactly one of --finish, --keep and --restore.\nRun pawl status to see which apply.");
  }
  const { allowDamaged } = settings;
  return { ...root(settings, servers), mode, reason: reasonOf(settings), allowDamaged, site: siteToCheck(settings) };
}

export function reset(settings: Settings, servers: Servers): ResetOptions {
  return {
    ...namedRoot(settings, servers),
    expectGeneration: required(settings.expectGeneration, "expectGeneration"),
    generation: required(settings.generation, "generation"),
    reason: reasonOf(settings),
  };
}

export function freeze(settings: Settings, servers: Servers): FreezeOptions {
  return { ...root(settings, servers), reason: reasonOf(settings) };
}

export function unfreeze(settings: Settings, servers: Servers): UnfreezeOptions {
  return { ...root(settings, servers), reason: settings.reason };
}

export function approve(settings: Settings, servers: Servers): ApproveOptions {
  const { argument, reason } = settings;
  const pipeline =
    argument === undefined ? pipelineOf(settings) : parseValue(values.pipelineId, argument, "The pipeline id");
  if (pipeline === undefined) throw invalid("No pipeline was named.\nGive its id, as in pawl approve 103.");
  return { ...root(settings, servers), pipeline, reason };
}

export function status(settings: Settings, servers: Servers): RootOptions {
  return namedRoot(settings, servers);
}

export function history(settings: Settings, servers: Servers): HistoryOptions {
  return { ...namedRoot(settings, servers), limit: settings.limit, json: settings.json };
}

export function verify(settings: Settings, servers: Servers): VerifyOptions {
  return { ...namedRoot(settings, servers), site: siteOf(settings) };
}

export function doctor(settings: Settings, servers: Servers): DoctorOptions {
  return { ...root(settings, servers), site: siteOf(settings) };
}
