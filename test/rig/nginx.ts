import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "./daemon.ts";
import { makeHome, webServerOf } from "./web-daemon.ts";

/** A real nginx on loopback. `server` is the body of its server block; under root its workers run as nobody. */
export function startNginx(server, { http = "", listen = "" } = {}) {
  const blocksFor = (port) => `${http} server { listen 127.0.0.1:${port} ${listen}; ${server} }`;
  return startNginxWith(blocksFor, { asWeb: false });
}

/** nginx as the web server's user, with the whole blocks that `blocksFor` gives for a port. */
export async function startNginxWith(blocksFor, options) {
  const { dir, start } = makeHome("nginx", options);
  for (const name of ["mime.types", "fastcgi_params"]) symlinkSync(`/etc/nginx/${name}`, join(dir, name));
  const port = await freePort();
  const temps = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(dir, "nginx.conf"),
    `daemon off; pid nginx.pid; events {}
    http { access_log off; include mime.types; ${temps.join(" ")} ${blocksFor(port)} }`,
  );
  return webServerOf(await start(["/usr/sbin/nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr"], port), port);
}
