// The login of a job, tried before GitLab gets the key.

import { log } from "../base/log.ts";
import { OutcomeError } from "../base/outcome.ts";
import { lines } from "../base/text.ts";
import { readJob } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Finding } from "../report/doctor.ts";
import { rejection } from "../report/rejection.ts";
import { loginOf } from "./address.ts";
import { keyLine, marks } from "./authorized-keys.ts";
import { type Context, rootOptions } from "./context.ts";
import { type Key, makeKey } from "./key.ts";
import type { Machine } from "./machine.ts";
import { routeObstacles, sshdObstacles } from "./obstacles.ts";
import type { SetupOptions } from "./options.ts";

/**
 * Logs in with only what a job will have, and gives what doctor finds. Throws if a job could not.
 * `url` is what setup found there, if it serves the site.
 */
export async function tryAsJob(
  machine: Machine,
  key: Key,
  knownHosts: string,
  url: Finding | undefined,
  context: Context,
): Promise<Finding[]> {
  const { admin, user, address, target } = machine;
  const { options, servers, record } = context;
  if (record.isDryRun) {
    for (const obstacle of sshdObstacles(machine, options)) record.leave(`${address.name}: ${obstacle}`);
    return [];
  }
  const attempt = async (sshKey: string, jump: string | undefined): Promise<Finding[]> => {
    const fleet = await servers.open([target], { ...options.connection, sshKey, knownHosts, jump, isolated: true });
    await proveLogin(fleet, machine, key.publicKey, options);
    return examine(fleet, machine, url, context);
  };
  if (key.value) return attempt(key.value, address.jump && loginOf(address.jump));
  if (address.jump) return [{ subject: "key", status: "warning", text: untried }];
  log.info(`${address.name}: The key is not on this machine, so a trial key stands in for it, and is then removed.`, {
    event: "setup-trial-key",
  });
  const trial = await makeKey();
  await admin.run("add_key", user, keyLine(machine, trial.publicKey, marks.trial));
  return attempt(trial.value, undefined).finally(() => admin.run("remove_keys", user, marks.trial));
}

const untried: string =
  "Not tried: the jump host takes only the key itself, which is not on this machine. Run the doctor job.";

async function proveLogin(fleet: Fleet, machine: Machine, publicKey: string, options: SetupOptions): Promise<void> {
  const fail = (...why: (string | undefined)[]): OutcomeError =>
    new OutcomeError("failed", lines(`A job could not log in as ${loginOf(machine.address)}.`, ...why));
  const [reply] = await fleet.ask("doctor", {});
  if (reply?.failure) {
    const { message } = reply.failure;
    const causes = [...sshdObstacles(machine, options), ...routeObstacles(machine, publicKey, message)];
    const sshsWords = message.match(/^ {2}\| .*/gm) ?? [];
    throw causes.length > 0 ? fail(...sshsWords, ...causes) : fail(message);
  }
  if (reply?.fatal) throw fail(rejection(reply, readJob({})).message);
  if (!reply?.restricted) {
    throw fail(
      "The server let the key in without its restriction.",
      "Check sshd's ForceCommand, and where it reads keys.",
    );
  }
}

/** What doctor finds with a job's login. What the user has yet to do is no problem. */
async function examine(fleet: Fleet, machine: Machine, url: Finding | undefined, context: Context): Promise<Finding[]> {
  const { options, commands } = context;
  const isChecked = !options.previews && url?.status !== "warning";
  const result = await commands.doctor({ ...rootOptions(fleet, context), site: isChecked ? options.site : undefined });
  const awaitsInit = result.state === "uninitialised" && !machine.place.isInitialised;
  return ((result.extra?.findings ?? []) as Finding[]).flatMap((finding: Finding): Finding[] => {
    const { subject, status, text } = finding;
    if (subject === "url" && !isChecked) return url ? [url] : [];
    if (subject === "state" && awaitsInit) return [{ subject, status: "warning", text: "Not initialised yet." }];
    if (subject !== "url" || status !== "problem" || url) return [finding];
    return [{ subject, status: "warning", text: lines(text, "That is expected until the web server has the block.") }];
  });
}
