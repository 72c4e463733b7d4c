// The block for a web server that setup does not change, and where it goes.
import { present, quote } from "../../base/text.ts";
import { certifiedName, hasManyHosts, type SiteAddress } from "../../web/address.ts";
import { type Block, servedPath } from "../../web/block.ts";
import { caddyBlock } from "../../web/caddy.ts";
import { challengeRoot, hasExactName, type Nginx, nginxBlock, passwordFileOf } from "../../web/nginx.ts";
import type { Machine } from "../machine.ts";
import { findCertificate, usualDirectoryOf } from "./certificates.ts";
import type { Web } from "./facts.ts";
import { blockFileOn } from "./install-block.ts";
import { findNamesake } from "./neighbours.ts";
import type { NginxServer } from "./nginx-settings.ts";
import { findPortHolder } from "./obstacles.ts";
import { phpSocketOf } from "./paths.ts";

export interface PrintedBlock {
  server: "nginx" | "caddy";
  text: string;
  /** As "in FILE". */
  where: string;
  /** What else it takes to show the site. */
  notes: string[];
}

const apache: RegExp = /^(apache2|httpd)$/;

/** Caddy's if that has the port, or the server has no nginx. Throws for what cannot stand in a block. */
export function printBlock({ web, programs }: Machine, given: Block, fit: Nginx, isAsked: boolean): PrintedBlock {
  const block = { ...given, phpSocket: web.pools.length > 0 ? phpSocketOf(given.root) : undefined };
  const installed = web.nginx ? "nginx" : programs.find((name): boolean => name === "caddy" || apache.test(name));
  const server = findPortHolder(web, block)?.[1] ?? installed;
  const printed = server === "caddy" ? forCaddy(block) : forNginx(block, fit, web);
  const notes = [
    apache.test(server ?? "") &&
      `pawl has no block for Apache. Give the site's VirtualHost the DocumentRoot ${quote(servedPath(block, "NAME"))}, or pass its requests on to an nginx with this block, on another port.`,
    server === undefined &&
      !isAsked &&
      "There is no web server. Run setup again with --serve static or --serve php, and it installs one.",
    block.kind === "php" && web.phpVersions.length === 0 && "The block needs php-fpm.",
    ...printed.notes,
  ];
  return { ...printed, notes: present(notes) };
}

function forCaddy(block: Block): PrintedBlock {
  const { address } = block;
  const name = certifiedName(address);
  const certificate = address.isHttps && hasManyHosts(address) ? `/etc/caddy/${name.slice(2)}` : undefined;
  const notes = certificate ? [`The block needs a certificate for ${name}, in ${certificate}.`] : [];
  return { server: "caddy", text: caddyBlock({ ...block, certificate }), where: "in /etc/caddy/Caddyfile", notes };
}

function forNginx(block: Block, fit: Nginx, web: Web): PrintedBlock {
  const { address, root, login } = block;
  const name = certifiedName(address);
  const existing = findCertificate(web, address)?.directory;
  const isWildcard = address.isHttps && hasManyHosts(address);
  const certificate = existing ?? (isWildcard ? usualDirectoryOf(address) : undefined);
  const namesake = findNamesake(web, address);
  const notes = [
    namesake && describeNamesake(namesake, address),
    isWildcard && !existing && `The block needs a certificate for ${name}, in ${certificate}.`,
    address.isHttps &&
      !certificate &&
      `The block is for HTTP until certbot has a certificate. Keep any TLS settings that the site has, or get one and run setup again:\nmkdir -p ${challengeRoot} && certbot certonly --webroot -w ${challengeRoot} -d ${name} --deploy-hook 'nginx -s reload'`,
    login &&
      `The block needs the password's hash:\nmkdir -p /etc/nginx/pawl && echo '${login}' > ${passwordFileOf(root)}`,
  ];
  return {
    server: "nginx",
    text: nginxBlock({ ...block, certificate }, fit),
    where: `in ${blockFileOn(web, root)}`,
    notes: present(notes),
  };
}

function describeNamesake({ file, names }: NginxServer, address: SiteAddress): string {
  const isByPattern = !names.some((name: string): boolean => name.toLowerCase() === address.host);
  if (isByPattern && hasExactName(address)) {
    return `A pattern in ${quote(file)} matches this name. The printed block takes only this name from it.`;
  }
  return `A block in ${quote(file)} has this name too, and would win. To use the printed one, take the name away there.${address.path && " The printed block answers nothing outside the URL's path."}`;
}
