import { present } from "../../base/text.ts";
import type { Block } from "../../web/block.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import { inspectWeb, type Web } from "./facts.ts";
import { neighboursOf } from "./neighbours.ts";

/** The first releases that have nginx's JavaScript module. Debian's unreleased ones have no number. */
const moduleSince: Record<string, number> = { debian: 12, ubuntu: 24 };

const noDefaultSite: string = "# pawl setup left out nginx's own welcome page, which could not start here.\n";

export function canInstall({ system }: Web): boolean {
  return /\b(debian|ubuntu)\b/.test(`${system.get("ID")} ${system.get("ID_LIKE")}`);
}

/** What the site cannot be served without. `needsCertbot` is false where certificates are left to others. */
export function missingPrograms(web: Web, { kind, address }: Block, needsCertbot: boolean): string[] {
  const lacks = (program: string): boolean => !web.programs.includes(program);
  const hasTls = neighboursOf(web).some(({ listeners }) => listeners.some(({ isSecure }): boolean => isSecure));
  return present([
    lacks("nginx") && "nginx",
    needsCertbot && lacks("certbot") && "certbot",
    // The other sites are asked with it.
    (hasTls || (address.isHttps && neighboursOf(web).length > 0)) && lacks("openssl") && "openssl",
    kind === "php" && web.phpVersions.length === 0 && "php-fpm",
    kind === "php" && lacks("setfacl") && "acl",
  ]);
}

/** Gives what the server has afterwards. */
export async function installPackages(
  machine: Machine,
  needed: readonly string[],
  web: Web,
  record: SetupRecord,
): Promise<Web> {
  const { admin, root, address } = machine;
  const packages = [...needed, ...missingExtras(web)];
  if (packages.length === 0 || !canInstall(web)) return web;
  await record.change(address.name, `Install the packages ${packages.join(", ")}.`, async (): Promise<void> => {
    // That page needs port 80 and IPv6. The package adds it only where no file has its name.
    if (!web.nginx && (!web.hasIpv6 || web.portHolders.has(80))) {
      await admin.run("install_file", "/etc/nginx/sites-enabled/default", "644", noDefaultSite);
    }
    await admin.run("install_packages", ...packages);
  });
  return inspectWeb(admin, root);
}

export function missingExtras({ system, packages, programs, nginx }: Web): string[] {
  const since = moduleSince[system.get("ID") ?? ""];
  const hasModule = since !== undefined && Number.parseFloat(system.get("VERSION_ID") ?? "Infinity") >= since;
  // The system's module does not fit an nginx from elsewhere.
  const fits = hasModule && (!nginx || packages.includes("nginx-common"));
  const name = "libnginx-mod-http-js";
  return [...(fits && !packages.includes(name) ? [name] : []), ...(programs.includes("zstd") ? [] : ["zstd"])];
}
