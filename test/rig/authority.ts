import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./daemon.ts";

export const authorityHost = "acme.example.com";

/** What Debian's own cli.ini says, and where the authority is. */
export const certbotSettings = `max-log-backups = 0
preconfigured-renewal = True
server = https://${authorityHost}:14000/dir
`;

// Pebble would sleep and refuse good requests at random, and Go's own resolver would keep /etc/hosts for some seconds.
const env = { PEBBLE_VA_NOSLEEP: 1, PEBBLE_WFE_NONCEREJECT: 0, PEBBLE_AUTHZREUSE: 0, GODEBUG: "netdns=cgo" };

/** Starts Let's Encrypt's test authority, which validates over port 80. Gives the root that it issues from, in PEM. */
export async function startAuthority({ dir, start }, { certificate, privateKey }) {
  const addresses = { listenAddress: ":14000", managementListenAddress: ":15000", httpPort: 80, tlsPort: 443 };
  const [settings, root] = [join(dir, "pebble.json"), join(dir, "root.crt")];
  writeFileSync(settings, JSON.stringify({ pebble: { ...addresses, certificate, privateKey } }));
  start(["pebble", "-config", settings], { env, reject: false, stdio: "ignore" });
  const fetchRoot = ["curl", "--fail", "--cacert", certificate, "-o", root, `https://${authorityHost}:15000/roots/0`];
  await until(async () => !(await start(fetchRoot, { reject: false })).failed, "pebble to listen");
  return readFileSync(root, "utf8");
}
