import { appendFileSync } from "node:fs";
import { userInfo } from "node:os";
import { sshFlags } from "../rig/capistrano.ts";
import { startRelay } from "../rig/relay.ts";
import { startSshd } from "../rig/sshd.ts";
import { measure } from "./measure.ts";

export const LINKS = { relay: "Through the relay", direct: "With no relay" };

/** One sshd, and the two links to it. It runs under the command `prefix`, if given. */
export function startServer(prefix = []) {
  return startServers([prefix]);
}

/**
 * An sshd under each of the commands `prefixes`, all taking one key, and each with a relay of its own. `links` reach
 * them all, and `first` goes through the first one's relay.
 */
export async function startServers(prefixes) {
  const daemons = [];
  for (const prefix of prefixes) {
    const config = daemons.slice(0, 1).map(({ key }) => `AuthorizedKeysFile ${key}.pub`);
    daemons.push(await startSshd({ prefix, config, stockKex: true }));
  }
  const [sshd] = daemons;
  const relays = await Promise.all(daemons.map(({ port }) => startRelay(port)));
  for (const [index, { port, hostPublicKey }] of daemons.entries()) {
    appendFileSync(sshd.knownHosts, `[127.0.0.1]:${port},[127.0.0.1]:${relays[index].port} ${hostPublicKey}\n`);
  }
  const host = `${userInfo().username}@127.0.0.1`;
  const link = (name, listeners, time) => {
    const ports = listeners.map(({ port }) => port);
    const flags = sshFlags(sshd, ports[0]);
    return { name, sshd, ports, host, flags, time, floor: () => time(["ssh", ...flags, host, "true"]) };
  };
  const sent = () => relays.reduce((sum, relay) => sum + relay.bytes().sent, 0);
  const measureRelayed = async (command) => {
    const before = sent();
    return { ...(await measure(command)), sent: sent() - before };
  };
  return {
    links: { relay: link("relay", relays, measureRelayed), direct: link("direct", daemons, measure) },
    first: link("relay", relays.slice(0, 1), measureRelayed),
    async stop() {
      await Promise.all([...relays, ...daemons].map((one) => one.stop()));
    },
  };
}
