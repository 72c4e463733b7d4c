// The steps that root takes on a server. Each is skipped where it has been taken.
import { quote } from "../base/text.ts";
import { serverScript } from "../protocol/script.ts";
import { protocolVersion } from "../protocol/wire.ts";
import { hasTrialKey, keyLine, lineOfKey, marks } from "./authorized-keys.ts";
import type { Machine } from "./machine.ts";
import { environmentOf, type SetupOptions } from "./options.ts";
import type { SetupRecord } from "./record.ts";

export async function makeUserAndRoot(machine: Machine, record: SetupRecord): Promise<void> {
  const { admin, user, account, root, place, home } = machine;
  const change = record.change.bind(record, machine.address.name);
  const isInHome = root.startsWith(`${home}/`);
  if (!account) await change(`Make the user ${user}, with no password.`, () => admin.run("make_user", user));
  if (!account && isInHome) {
    await change(`Let the web server pass through ${quote(home)}.`, () => admin.run("open_home", user));
  }
  if (!place.root) {
    await change(`Make ${quote(root)}, for ${user}.`, () =>
      admin.run(isInHome ? "make_root_in_home" : "make_root", user, root),
    );
  } else if (place.root.owner !== user) {
    await change(`Give the empty directory ${quote(root)} to ${user}.`, () => admin.run("make_root", user, root));
  }
}

export async function joinWebGroup(machine: Machine, { previews }: SetupOptions, record: SetupRecord): Promise<void> {
  const { admin, user, account, place, webGroup: group } = machine;
  if (previews || !group) return;
  const change = record.change.bind(record, machine.address.name);
  if (!account?.groups.includes(group)) {
    await change(`Add ${user} to the web server's group, ${group}.`, () => admin.run("join_group", user, group));
  }
  // Any group but the user's own was somebody's choice.
  const hasOwnGroup = place.root?.owner !== user || place.root.group === user;
  if (hasOwnGroup && user !== group) await giveRootToGroup(machine, group, record);
}

export function giveRootToGroup(
  { admin, address, user, root }: Machine,
  group: string,
  record: SetupRecord,
): Promise<void> {
  return record.change(address.name, `Give ${quote(root)} the group ${group}, which may not write to it.`, () =>
    admin.run("give_root_to_group", user, root, group),
  );
}

export async function installScriptAndKey(
  machine: Machine,
  publicKey: string,
  { previews }: SetupOptions,
  record: SetupRecord,
): Promise<void> {
  const { admin, user, root, place, scriptPath } = machine;
  const change = record.change.bind(record, machine.address.name);
  const script = serverScript();
  if (place.script !== script) {
    await change(`${place.script === undefined ? "Install" : "Update"} this root's script, ${scriptPath}.`, () =>
      admin.run("install_file", scriptPath, "755", script),
    );
  }
  if (!place.recordedKeys.includes(publicKey)) {
    await change(`Record the public key in ${scriptPath}.pub.`, () =>
      admin.run("install_file", `${scriptPath}.pub`, "644", `${[...place.recordedKeys, publicKey].join("\n")}\n`),
    );
  }
  if (hasTrialKey(machine)) {
    await change("Remove the trial key of a run that was stopped.", () => admin.run("remove_keys", user, marks.trial));
  }
  if (lineOfKey(machine, publicKey) === undefined) {
    await change(`Add the key to ${user}'s authorized_keys, restricted to ${quote(root)}.`, () =>
      admin.run("add_key", user, keyLine(machine, publicKey, previews ? marks.previews : marks.site)),
    );
  }
}

/** Which jobs the new script would shut out, if any. A pipeline keeps the version of pawl that it was created with. */
export function describeBreakage(machine: Machine, options: SetupOptions): string | undefined {
  const { place, address } = machine;
  const jobs = options.previews
    ? "preview:publish and preview:stop"
    : ["publish", "undo-this-release"].map((job: string): string => `${environmentOf(options)}:${job}`).join(", ");
  const effect = `${jobs} and pawl's other jobs will stop working. They change nothing, and new pipelines with the include below work, rollbacks too.`;
  const old = /^readonly (?:wire_)?protocol=(\d+)/m.exec(place.script ?? "")?.[1];
  if (old && Number(old) !== protocolVersion) {
    return `The script on ${address.name} speaks protocol ${old}, and this pawl speaks ${protocolVersion}. In existing pipelines, ${effect}`;
  }
  const wasSetUpByHand = place.isInitialised && place.script === undefined && machine.authorizedKeys.some(Boolean);
  if (wasSetUpByHand && !options.previews) {
    return `The new key on ${address.name} speaks only protocol ${protocolVersion}. Once jobs get it, in existing pipelines that have pawl 1, ${effect}`;
  }
  return undefined;
}
