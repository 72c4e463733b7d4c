// nginx's servers for one root: where they listen, and under which name. nginx-files.ts has what they answer.
import { hasManyHosts, patternOf, type SiteAddress } from "./address.ts";
import { type Block, idOf, type Lines, layOut } from "./block.ts";
import { challengePath, defineVariables, serveFiles } from "./nginx-files.ts";

/** What a block must know of the nginx that is to read it. */
export interface Nginx {
  /** As 1022001 for 1.22.1. */
  version: number;
  /** The arguments of `listen` for a port. */
  listensOn: (port: number) => string[];
}

/** Debian 12's, on a server with IPv6. Later versions read its blocks too. */
export const usualNginx: Nginx = {
  version: 1_022_001,
  listensOn: (port: number): string[] => [`${port}`, `[::]:${port}`],
};

/** Where certbot puts its answers to the authority. */
export const challengeRoot: string = "/var/lib/pawl/acme";

/** The most that fits a bucket of nginx's table of names, whose size only nginx.conf may set. */
const longestName: number = 46;

export function ownersFileOf(root: string): string {
  return `/etc/nginx/pawl/${idOf(root)}.conf`;
}

export function passwordFileOf(root: string): string {
  return `/etc/nginx/pawl/${idOf(root)}.htpasswd`;
}

/** The ports of the site's own server, and of the one that sends HTTP there. */
function portsOf({ address, certificate }: Block): { plain?: number; secure?: number } {
  if (!address.isHttps) return { plain: address.port };
  return { plain: 80, secure: certificate ? address.port : undefined };
}

export function nginxBlock(block: Block, nginx: Nginx = usualNginx): string {
  const { plain, secure } = portsOf(block);
  const listenPlain = plain ? nginx.listensOn(plain).map((where: string): string => `listen ${where};`) : [];
  const listenSecure = secure ? listenSecurely(secure, nginx) : [];
  return layOut(
    defineVariables(block),
    "",
    "# nginx gives the names that it does not know to a port's first server. That must not be the site.",
    "server {",
    [listenPlain, listenSecure, `server_name pawl-${idOf(block.root)}.invalid;`],
    secure !== undefined && (nginx.version >= 1_019_004 ? "ssl_reject_handshake on;" : useCertificate(block)),
    "return 444;",
    "}",
    "",
    secure !== undefined && ["server {", listenPlain, nameServer(block), sendToHttps(block), "}", ""],
    "server {",
    [secure ? listenSecure : listenPlain, nameServer(block)],
    secure !== undefined && [nginx.version >= 1_025_001 && "http2 on;", useCertificate(block)],
    block.login !== undefined && ["auth_basic previews;", `auth_basic_user_file ${passwordFileOf(block.root)};`],
    "# Your own settings. With the brackets, the file may be missing.",
    `include ${ownersFileOf(block.root).replace(/\.conf$/, "[.]conf")};`,
    "",
    serveFiles(block, nginx.version),
    answerChallenges(block),
    "}",
  );
}

function listenSecurely(port: number, { version, listensOn }: Nginx): string[] {
  return listensOn(port).map((where: string): string => `listen ${where} ssl${version < 1_025_001 ? " http2" : ""};`);
}

/** Any other is a regular expression, which loses to another block's wildcard. */
export function hasExactName(address: SiteAddress): boolean {
  return !hasManyHosts(address) && address.host.length <= longestName;
}

function nameServer({ address }: Block): string {
  const pattern = patternOf(address.host, hasManyHosts(address) ? "?<pawl_preview>" : undefined);
  return `server_name ${hasExactName(address) ? address.host : `"~^${pattern}$"`};`;
}

function useCertificate({ certificate }: Block): Lines {
  return [`ssl_certificate ${certificate}/fullchain.pem;`, `ssl_certificate_key ${certificate}/privkey.pem;`];
}

function sendToHttps(block: Block): Lines {
  const { port } = block.address;
  return [
    `location / { return 301 https://$host${port === 443 ? "" : `:${port}`}$request_uri; }`,
    answerChallenges(block),
  ];
}

/** Over HTTPS too, since a CDN in front may redirect the authority there. A wildcard is proved by DNS. */
function answerChallenges({ address }: Block): Lines {
  const isAsked = address.isHttps && !hasManyHosts(address);
  return isAsked && `location ^~ ${challengePath} { root ${challengeRoot}; auth_basic off; }`;
}
