// The login of a job, tried before GitLab gets the key.

import { log } from "../base/log.ts";
import { OutcomeError } from "../base/outcome.ts";
import { lines, quote } from "../base/text.ts";
import { readJob } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Finding } from "../report/doctor.ts";
import { rejection } from "../report/rejection.ts";
import { loginOf, placeOf } from "./address.ts";
import { keyLine, marks } from "./authorized-keys.ts";
import { type Context, examine } from "./commands.ts";
import { type Key, makeKey } from "./key.ts";
import type { Machine } from "./machine.ts";
import { reaches } from "./variables.ts";
import type { Wishes } from "./wishes.ts";

/** Logs in with only what a job will have, and gives what doctor finds. Throws if a job could not. */
export async function tryAsJob(machine: Machine, key: Key, knownHosts: string, context: Context): Promise<Finding[]> {
  const { admin, user, address, target } = machine;
  const { wishes, servers } = context;
  const attempt = async (sshKey: string, jump: string | undefined): Promise<Finding[]> => {
    const fleet = await servers.open([target], { ...wishes.connection, sshKey, knownHosts, jump, isolated: true });
    await proveLogin(fleet, machine, key.publicKey, wishes);
    return examine(fleet, machine, context);
  };
  if (key.value) return attempt(key.value, address.jump && loginOf(address.jump));
  if (address.jump) return [{ subject: "key", status: "warning", text: untried }];
  log.info(`${address.name}: The key is not on this machine, so a trial key stands in for it, and is then removed.`);
  const trial = await makeKey();
  await admin.run("add_key", user, keyLine(machine, trial.publicKey, marks.trial));
  return attempt(trial.value, undefined).finally(() => admin.run("remove_keys", user, marks.trial));
}

const untried: string =
  "Not tried: the jump host takes only the key itself, which is not on this machine. Run the doctor job.";

async function proveLogin(fleet: Fleet, machine: Machine, publicKey: string, wishes: Wishes): Promise<void> {
  const fail = (...why: (string | undefined)[]): OutcomeError =>
    new OutcomeError("failed", lines(`A job could not log in as ${loginOf(machine.address)}.`, ...why));
  const [reply] = await fleet.ask("doctor", {});
  if (reply?.failure) {
    const { message } = reply.failure;
    const causes = [...sshdObstacles(machine, wishes), ...routeObstacles(machine, publicKey, message)];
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

/** The settings of sshd that keep this user out. */
export function sshdObstacles({ sshd, user, account, home, webGroup }: Machine, { previews }: Wishes): string[] {
  const groups = [...(account?.groups ?? [user]), ...(webGroup && !previews ? [webGroup] : [])];
  const valueIn = (name: string): string => sshd.get(name.toLowerCase()) ?? "";
  // What follows an @ is the client's address, and a runner's is not known here.
  const names = (setting: string, own: string[]): boolean =>
    valueIn(setting)
      .split(" ")
      .some((pattern): boolean => own.some((name): boolean => reaches(pattern.replace(/@.*/, ""), name)));
  const lacks = (setting: string, own: string[]): boolean => valueIn(setting) !== "" && !names(setting, own);
  const keyFiles = valueIn("AuthorizedKeysFile")
    .replaceAll("%u", user)
    .replaceAll(`${home}/`, "")
    .replaceAll("%h/", "");
  const methods = valueIn("AuthenticationMethods");
  const settings = [
    lacks("AllowUsers", [user]) && `AllowUsers leaves out ${user}. Add it there`,
    lacks("AllowGroups", groups) && `AllowGroups has no group of ${user}'s. Add the group ${groups[0]} there`,
    names("DenyUsers", [user]) && `DenyUsers names ${user}. Take it out`,
    names("DenyGroups", groups) && `DenyGroups names a group of ${user}'s. Take it out`,
    valueIn("PubkeyAuthentication") === "no" && "PubkeyAuthentication is off. Turn it on",
    !/(^| )(any|publickey)( |$)|^$/.test(methods) &&
      `AuthenticationMethods wants more than a key. Under "Match User ${user}", set it to publickey`,
    keyFiles !== "" &&
      !keyFiles.split(" ").includes(".ssh/authorized_keys") &&
      `AuthorizedKeysFile is ${quote(keyFiles)}. Under "Match User ${user}", set it to .ssh/authorized_keys`,
    ...["ForceCommand", "ChrootDirectory"].map(
      (name) =>
        !/^(none)?$/.test(valueIn(name)) && `${name} applies to ${user}. Under "Match User ${user}", set it to none`,
    ),
  ];
  const obstacles = settings.filter(Boolean).map((text): string => `sshd's ${text}, and reload sshd.`);
  if (account?.isLocked && valueIn("UsePAM") === "no") {
    obstacles.push(
      `With UsePAM no, sshd refuses the locked account ${user}. This unlocks it for keys alone: usermod --password '*' ${user}`,
    );
  }
  return obstacles;
}

function routeObstacles({ address }: Machine, publicKey: string, failure: string): string[] {
  const { jump, hasProxyCommand } = address;
  if (hasProxyCommand) {
    return [
      `Your own ssh gets there by a ProxyCommand, which a job lacks. Give the target a name that runners reach, or --jump.`,
    ];
  }
  if (!jump || !failure.includes(`${jump.user}@${jump.name}: Permission denied`)) return [];
  return [
    `Setup changes nothing on the jump host. Add this line to the authorized_keys of ${loginOf(jump)}:`,
    `restrict,port-forwarding,permitopen="${placeOf(address)}",command="false" ${publicKey}`,
  ];
}
