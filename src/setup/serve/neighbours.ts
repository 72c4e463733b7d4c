// The other sites of a server's nginx, and how a new block keeps out of their way.
import { lookup } from "node:dns/promises";
import { anyPreview, type SiteAddress } from "../../web/address.ts";
import { type Nginx, usualNginx } from "../../web/nginx.ts";
import type { Web } from "./facts.ts";
import type { Listener, NginxServer } from "./nginx-settings.ts";

const plainName: RegExp = /^\w[\w.-]*$/;
const unknownName: string = "pawl-setup.invalid";

/** Where setup asks the blocks that listen on every address. One block may have 127.0.0.1 to itself, so it is not that. */
export const loopbackFor: Record<string, string> = { "*": "127.0.0.254", "[::]": "[::1]" };

export function neighboursOf({ nginx, ownFile }: Web): NginxServer[] {
  return nginx?.servers.filter(({ file }: NginxServer): boolean => file !== ownFile?.path) ?? [];
}

/** Every port that the site's block has, or will have once there is a certificate. */
export function portsFor({ isHttps, port }: SiteAddress): number[] {
  return isHttps ? [80, port] : [port];
}

/** A block on one of the site's ports that answers to its name. */
export function findNamesake(web: Web, address: SiteAddress): NginxServer | undefined {
  // Previews are named after merge requests, unless the user says otherwise.
  const hosts = [address.host, address.host.replace(anyPreview, "mr-1")];
  return neighboursOf(web).find(
    (server: NginxServer): boolean =>
      portsFor(address).some((port: number): boolean => isOn(port, server)) &&
      server.names.some((name: string): boolean => hosts.some((host: string): boolean => answersTo(name, host))),
  );
}

function answersTo(serverName: string, host: string): boolean {
  if (serverName.startsWith("~")) return matches(serverName.slice(1), host);
  const name = serverName.toLowerCase();
  if (name.startsWith(".")) return `.${host}`.endsWith(name);
  if (name.startsWith("*.")) return host.endsWith(name.slice(1));
  return name.endsWith(".*") ? host.startsWith(name.slice(0, -1)) : host === name;
}

function matches(pattern: string, host: string): boolean {
  try {
    return new RegExp(pattern.replaceAll("(?P<", "(?<"), "i").test(host);
  } catch {
    // PCRE has more syntax than JavaScript.
    return false;
  }
}

function isOn(port: number, { listeners }: NginxServer): boolean {
  return listeners.some((listener: Listener): boolean => listener.port === port);
}

/** This server's nginx, as a block must know it, and the sites for whose sake it leaves IPv6 closed. */
export async function fitAmongNeighbours(web: Web, address: SiteAddress): Promise<Nginx & { withoutIpv6: string[] }> {
  const neighbours = neighboursOf(web);
  const addresses = new Map<number, string[]>();
  const withoutIpv6 = new Set<string>();
  for (const port of portsFor(address)) {
    const servers = neighbours.filter((server: NginxServer): boolean => isOn(port, server));
    const listeners = servers.flatMap((server) => server.listeners).filter((listener) => listener.port === port);
    const [ipv4, ipv6] = [false, true].map((wanted: boolean): string[] =>
      listeners.map((listener): string => listener.address).filter((own): boolean => own.startsWith("[") === wanted),
    ) as [string[], string[]];
    // A browser that IPv6 refuses comes back over IPv4. Once the port is open, it would get the wrong site instead.
    const fallingBack = web.hasIpv6 && ipv6.length === 0 ? await mayHaveIpv6Visitors(servers) : [];
    for (const file of fallingBack) withoutIpv6.add(file);
    addresses.set(port, [
      ...(listeners.some(({ isDual }): boolean => isDual) ? [] : join(ipv4, "*")),
      ...(web.hasIpv6 && fallingBack.length === 0 ? join(ipv6, "[::]") : []),
    ]);
  }
  return {
    version: web.nginx?.version || usualNginx.version,
    listensOn: (port: number): string[] =>
      (addresses.get(port) ?? []).map((own: string): string => (own === "*" ? `${port}` : `${own}:${port}`)),
    withoutIpv6: [...withoutIpv6],
  };
}

/** A connection to an address that any block names reaches only the blocks that name it. */
function join(taken: readonly string[], wildcard: string): string[] {
  const isPublic = (address: string): boolean => !/^(127\.|localhost$|\[::1\]$)/.test(address);
  return [...new Set(taken.some(isPublic) ? taken : [wildcard, ...taken])].sort();
}

/** The files of those servers whose names have an IPv6 address, or cannot be listed. */
async function mayHaveIpv6Visitors(servers: readonly NginxServer[]): Promise<string[]> {
  const mayHave = async (name: string): Promise<boolean> =>
    name === "_" ||
    !plainName.test(name) ||
    lookup(name, 6).then(
      ({ address }): boolean => address !== "::1",
      ({ code }: NodeJS.ErrnoException): boolean => code !== "ENOTFOUND",
    );
  const answers = await Promise.all(servers.map(({ names }) => Promise.all((names[0] ? names : ["_"]).map(mayHave))));
  return servers.filter((_, index): boolean => answers[index]?.includes(true) ?? false).map(({ file }) => file);
}

/** What to ask before and after a change: each name, where its block listens and where the new one will. */
export function questionsFor(web: Web, own: readonly Listener[]): string[] {
  const neighbours = neighboursOf(web);
  const secure = neighbours.flatMap(({ listeners }) => listeners).filter(({ isSecure }): boolean => isSecure);
  const questions = neighbours.flatMap(({ names, listeners }: NginxServer): string[] => {
    const hosts = names.map((name: string): string => name.replace(/^\./, "").replace("*", "pawl-setup"));
    const places = [...listeners, ...own].map((listener: Listener): string => placeOf(listener, secure));
    return [...hosts.filter((host): boolean => plainName.test(host)), unknownName].flatMap((host: string): string[] =>
      places.map((place: string): string => `${place} ${host}`),
    );
  });
  return [...new Set(questions)];
}

function placeOf({ address, port, isSecure }: Listener, secure: readonly Listener[]): string {
  // One block's ssl holds for all on that port.
  const isTls = isSecure || secure.some((other): boolean => other.port === port && other.address === address);
  return `${isTls ? "https" : "http"} ${loopbackFor[address] ?? address} ${port}`;
}
