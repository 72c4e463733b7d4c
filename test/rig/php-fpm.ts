import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { makeHome } from "./web-daemon.ts";

/**
 * A real php-fpm with Debian's php.ini and opcache, as the web server's user, until the test ends. Its one worker meets
 * every request with what it cached of the last. `pool` gives more of the pool's settings.
 */
export async function startPhpFpm(pool = "") {
  const { dir, start } = makeHome("php");
  const socket = join(dir, "php.sock");
  writeFileSync(
    join(dir, "fpm.conf"),
    `[global]\nerror_log = ${dir}/error.log\n[www]\nlisten = ${socket}\npm = static\npm.max_children = 1\n${pool}\n`,
  );
  const program = readdirSync("/usr/sbin").find((name) => name.startsWith("php-fpm"));
  const command = [`/usr/sbin/${program}`, "--nodaemonize", "--force-stderr", "--fpm-config", `${dir}/fpm.conf`];
  const daemon = await start(command, socket);
  onTestFinished(daemon.stop);
  return { socket, log: daemon.log };
}
