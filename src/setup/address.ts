// A job has no ~/.ssh, so what that adds to a host's name is resolved here.
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { lastWords } from "../connection/diagnose.ts";
import { type Host, parseHost } from "../connection/target.ts";
import { parseSettings, runOpenssh } from "./openssh.ts";

/** A login as the user's own SSH settings make it. */
export interface Address {
  user: string;
  name: string;
  port: number;
  jump: Address | undefined;
  hasProxyCommand: boolean;
  /** Where the user's own ssh looks for this host's keys, and under which name. */
  knownAs: string;
  knownHostsFiles: string[];
}

export function hostArguments({ name, user, port }: Host, jump: string | undefined): string[] {
  return [...(jump ? ["-J", jump] : []), ...(user ? ["-l", user] : []), ...(port ? ["-p", `${port}`] : []), "--", name];
}

export async function resolveAddress(host: Host, jump?: string): Promise<Address> {
  const settings = await askSsh(host, jump);
  // ssh prints an IPv4 address in brackets too.
  const hop = settings.get("proxyjump")?.replace(/\[([\d.]+)\]/, "$1");
  if (!hop) return addressOf(settings, undefined);
  const hopSettings = hop.includes(",") ? undefined : await askSsh(parseHost(hop, "jump host"));
  if (!hopSettings || hopSettings.has("proxyjump")) {
    throw invalid(
      `Your SSH settings reach ${host.name} through several jump hosts, and a job can use only one.\nName that one with --jump.`,
    );
  }
  return addressOf(settings, addressOf(hopSettings, undefined));
}

async function askSsh(host: Host, jump?: string): Promise<Map<string, string>> {
  const answer = await runOpenssh("ssh", ["-G", ...hostArguments(host, jump)]);
  if (answer.exitCode !== 0) throw invalid(`ssh cannot read its settings.${lastWords(answer)}\nMend that file.`);
  return parseSettings(answer.stdout);
}

function addressOf(settings: Map<string, string>, jump: Address | undefined): Address {
  const [user = "", name = "", port] = ["user", "hostname", "port"].map((key): string | undefined => settings.get(key));
  const place = { name, port: Number(port) };
  parseHost(`${user}@${bracketed(name)}:${port}`, `SSH settings for ${quote(name)}: the login`);
  const files = `${settings.get("userknownhostsfile")} ${settings.get("globalknownhostsfile")}`.split(" ");
  return {
    ...place,
    user,
    jump,
    hasProxyCommand: settings.has("proxycommand"),
    knownAs: settings.get("hostkeyalias") ?? knownHostsName(place),
    knownHostsFiles: files.map((file: string): string => file.replace(/^~/, homedir)),
  };
}

export function knownHostsName({ name, port }: Pick<Address, "name" | "port">): string {
  return port === 22 ? name : `[${name}]:${port}`;
}

/** As user@host:port. */
export function loginOf({ user, name, port }: Address): string {
  return `${user}@${bracketed(name)}${port === 22 ? "" : `:${port}`}`;
}

export function placeOf({ name, port }: Address): string {
  return `${bracketed(name)}:${port}`;
}

export function targetOf(address: Address, root: string): string {
  return address.port === 22
    ? `${loginOf(address)}:${root}`
    : `ssh://${loginOf(address)}${root.replaceAll("%", "%25")}`;
}

function bracketed(name: string): string {
  return isIPv6(name) ? `[${name}]` : name;
}
