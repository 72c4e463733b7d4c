// Why a job's login fails, which a server never tells its client.
import { quote } from "../base/text.ts";
import { loginOf, placeOf } from "./address.ts";
import type { Machine } from "./machine.ts";
import type { SetupOptions } from "./options.ts";
import { reaches } from "./variables.ts";

/** The settings of sshd that keep this user out. */
export function sshdObstacles({ sshd, user, account, home, webGroup }: Machine, { previews }: SetupOptions): string[] {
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

export function routeObstacles({ address }: Machine, publicKey: string, failure: string): string[] {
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
