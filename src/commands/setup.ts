import { log } from "../base/log.ts";
import { OutcomeError } from "../base/outcome.ts";
import { errorText, lines } from "../base/text.ts";
import type { Servers } from "../protocol/servers.ts";
import type { Finding } from "../report/doctor.ts";
import type { Result } from "../report/result.ts";
import { Admin } from "../setup/admin.ts";
import type { Commands, Context } from "../setup/context.ts";
import { viewGitlab } from "../setup/gitlab-view.ts";
import { initialise } from "../setup/initialise.ts";
import { describeJumpVariable } from "../setup/instructions.ts";
import { findKey, type Key, makeKey } from "../setup/key.ts";
import { tryAsJob } from "../setup/login.ts";
import { inspectMachine, type Machine, resolveDestinations } from "../setup/machine.ts";
import type { SetupOptions } from "../setup/options.ts";
import { SetupRecord } from "../setup/record.ts";
import { requireFit, requireProjectForPreviews } from "../setup/refusals.ts";
import { SavedFiles } from "../setup/saved-files.ts";
import { choosePassword, keepPassword, storePassword } from "../setup/serve/password.ts";
import { choicesOf, hasCodeUser, isToBeServed, planServing } from "../setup/serve/plan.ts";
import { serve } from "../setup/serve/serve.ts";
import { askUrl } from "../setup/serve/visit.ts";
import { describeBreakage, installScriptAndKey, joinWebGroup, makeUserAndRoot } from "../setup/server-steps.ts";
import { allowOutdatedDeployments, knownHostsValue, type Storing, saveValue, storeVariables } from "../setup/store.ts";
import { summarise } from "../setup/summary.ts";
import { confirm, hasTerminal } from "../setup/terminal.ts";

/** Reads everything before it changes anything, and changes the servers before GitLab. */
export async function setup(options: SetupOptions, commands: Commands, servers: Servers): Promise<Result> {
  const destinations = await resolveDestinations(options);
  const context: Context = {
    options,
    commands,
    servers,
    view: await viewGitlab(options),
    record: new SetupRecord(options.dryRun),
  };
  requireProjectForPreviews(context);
  const admins: Admin[] = [];
  try {
    const machines: Machine[] = [];
    // One at a time, since ssh and sudo may ask.
    for (const destination of destinations) {
      const admin = new Admin(destination.adminLogin, options.connection.jump, options.connection.connectTimeout);
      admins.push(admin);
      await admin.logIn();
      machines.push(await inspectMachine(destination, admin));
    }
    return await setUp(machines, context);
  } catch (error) {
    throw stopped(error, context.record);
  } finally {
    await Promise.all(admins.map((admin: Admin): Promise<void> => admin.close()));
  }
}

async function setUp(machines: Machine[], context: Context): Promise<Result> {
  const { options, view, record } = context;
  const saved = new SavedFiles(machines.map(({ target }): string => target));
  const found = await findKey(machines, view.stock, saved);
  const key: Key = found ?? (await makeKey());
  for (const machine of machines) requireFit(machine, key.publicKey, context);
  const choices = choicesOf(machines, options);
  const password = choices.hasPassword ? choosePassword(machines[0] as Machine, saved, context) : undefined;
  const plans = await Promise.all(machines.map((machine) => planServing(machine, choices, password?.line, options)));
  await warnOfBreakage(machines, options);

  if (!found && key.value) await saveValue("PAWL_SSH_KEY", key.value, saved, record);
  if (password) await keepPassword(password, saved, record);
  const served: boolean[] = [];
  for (const plan of plans) {
    const { machine } = plan;
    await makeUserAndRoot(machine, record);
    const isInitialised = await initialise(machine, context);
    if (!hasCodeUser(plan)) await joinWebGroup(machine, options, record);
    await installScriptAndKey(machine, key.publicKey, options, record);
    served.push(plan.isAsked && (await serve(plan, isInitialised, context)));
  }

  const url = plans.every(isToBeServed) && !record.isDryRun ? await askUrl(options, served.every(Boolean)) : undefined;
  const needed = [...new Set(machines.flatMap(({ hostLines }): string[] => hostLines))];
  const storing: Storing = { options, view, record, key, saved, needed };
  const findings: Finding[][] = [];
  for (const machine of machines) findings.push(await tryAsJob(machine, key, knownHostsValue(storing), url, context));

  if (password) await storePassword(password, saved, context);
  await storeVariables(storing);
  await allowOutdatedDeployments(storing);
  for (const step of machines.flatMap((machine) => describeJumpVariable(machine, options) ?? [])) record.leave(step);
  return summarise(plans, findings, password, context);
}

async function warnOfBreakage(machines: Machine[], options: SetupOptions): Promise<void> {
  const warnings = machines.flatMap((machine: Machine): string | never[] => describeBreakage(machine, options) ?? []);
  for (const warning of warnings) log.warn(warning, { event: "setup-breakage" });
  if (warnings.length === 0 || options.dryRun || !hasTerminal() || (await confirm("Go on?"))) return;
  throw new OutcomeError("refused", "You did not agree.");
}

function stopped(error: unknown, { changes, isDryRun }: SetupRecord): OutcomeError {
  const isKnown = error instanceof OutcomeError;
  const state =
    changes.length === 0 || isDryRun ? "Setup changed nothing." : "What setup did stays. Run it again to go on.";
  return new OutcomeError(
    isKnown ? error.outcome : "failed",
    lines(isKnown ? error.message : `${errorText(error)}.`, state),
  );
}
