import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "./daemon.ts";
import { makeHome, webServerOf } from "./web-daemon.ts";

/** A real Caddy on loopback, as the web server's user, with the whole blocks that `blocksFor` gives for a port. */
export async function startCaddyWith(blocksFor) {
  const { dir, start } = makeHome("caddy");
  const port = await freePort();
  const offline = "{\n admin off\n auto_https off\n default_bind 127.0.0.1 [::1]\n grace_period 1ms\n}\n";
  writeFileSync(join(dir, "Caddyfile"), offline + blocksFor(port));
  const homes = [`XDG_CONFIG_HOME=${dir}`, `XDG_DATA_HOME=${dir}`];
  return webServerOf(await start(["env", ...homes, "caddy", "run", "--config", "Caddyfile"], port), port);
}
