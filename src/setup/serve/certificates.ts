// The certificates that certbot has, and getting a new one.
import { hash, X509Certificate } from "node:crypto";
import { basename, dirname } from "node:path/posix";
import { lines, shellWord } from "../../base/text.ts";
import { certifiedName, hasManyHosts, isIpAddress, type SiteAddress } from "../../web/address.ts";
import { idOf } from "../../web/block.ts";
import { challengeRoot } from "../../web/nginx.ts";
import { challengePath } from "../../web/nginx-files.ts";
import type { Context } from "../context.ts";
import type { Machine } from "../machine.ts";
import type { SetupOptions } from "../options.ts";
import type { SetupRecord } from "../record.ts";
import { inspectWeb, type Web } from "./facts.ts";
import { asQuoted } from "./obstacles.ts";
import { reloadHook } from "./paths.ts";
import { describeMiss, visit } from "./visit.ts";

export interface Certificate {
  directory: string;
  /** It is valid, and certbot can renew it while setup's block has the name. */
  isLasting: boolean;
}

/** The ways of certbot's that need neither port 80 for themselves, nor a directory of another block's, nor a person. */
const renewsBesideNginx: RegExp = /^(authenticator = (nginx|.*dns)|manual_auth_hook = )/m;

const reloadScript: string =
  "#!/bin/sh\n# Written by pawl setup: nginx reads a renewed certificate only when it reloads.\nnginx -t -q && nginx -s reload\n";

export function usualDirectoryOf(address: SiteAddress): string {
  return `/etc/letsencrypt/live/${certifiedName(address).replace("*.", "")}`;
}

/** The best of those that cover the host. Of equals, that is the one in use. */
export function findCertificate({ certbotFiles, ownFile }: Web, address: SiteAddress): Certificate | undefined {
  if (!address.isHttps) return undefined;
  const covering = [...certbotFiles].flatMap(([path, text]): Certificate[] => {
    const chain = /^[\w./-]+\.pem$/.test(path) ? parseChain(text) : undefined;
    if (!chain?.checkHost(address.host) || chain.issuer.includes("(STAGING)")) return [];
    const renewal = certbotFiles.get(`/etc/letsencrypt/renewal/${basename(dirname(path))}.conf`) ?? "";
    const renews = hasManyHosts(address) || renewsBesideNginx.test(renewal) || renewal.includes(challengeRoot);
    return [{ directory: dirname(path), isLasting: renews && Date.parse(chain.validTo) > Date.now() }];
  });
  const rank = ({ directory, isLasting }: Certificate): number =>
    2 * Number(isLasting) + Number(ownFile?.text.includes(`${directory}/`) ?? false);
  return covering.toSorted((a, b): number => rank(b) - rank(a))[0];
}

function parseChain(text: string): X509Certificate | undefined {
  try {
    return new X509Certificate(text);
  } catch {
    return undefined;
  }
}

export function needsCertificate(web: Web, options: SetupOptions): boolean {
  return options.address.isHttps && !whyNotCertify(options) && !findCertificate(web, options.address)?.isLasting;
}

/** Why setup asks for no certificate for this address, if it does not. */
export function whyNotCertify({ address, targets }: SetupOptions): string | undefined {
  if (targets.length > 1) {
    return "With several servers, the certificate is the load balancer's. Point it at port 80 of each, with the site's Host header.";
  }
  if (isIpAddress(address.host)) return "Setup gets certificates only for host names. Give --url a name, or http://.";
  if (!hasManyHosts(address)) return undefined;
  const name = certifiedName(address);
  return `certbot has no valid certificate for ${name}. A wildcard is proved by DNS, so get it with the plugin for your DNS host, and run setup again. With Cloudflare:
apt-get install certbot python3-certbot-dns-cloudflare
certbot certonly --dns-cloudflare --dns-cloudflare-credentials /root/cloudflare.ini --cert-name ${name.slice(2)} -d ${shellWord(name)}`;
}

/** Needs the site's block on port 80. Gives undefined, and leaves a step, if there is none to be had yet. */
export async function getCertificate(machine: Machine, { options, record }: Context): Promise<Certificate | undefined> {
  const { admin, root } = machine;
  const { host } = options.address;
  const miss = record.isDryRun ? undefined : await findMiss(machine, options);
  if (miss) {
    record.leave(
      lines(
        `${host} does not lead to this server yet, so setup asked for no certificate.`,
        miss,
        "A second run of setup then finishes.",
      ),
    );
    return undefined;
  }
  let refusal: string | undefined;
  const what = `Get a certificate for ${host} with certbot. This accepts the terms of its authority, Let's Encrypt unless cli.ini names another.`;
  await record.change(machine.address.name, what, async (): Promise<void> => {
    ({ refusal } = await admin.run("get_certificate", host, challengeRoot));
  });
  if (record.isDryRun) return { directory: usualDirectoryOf(options.address), isLasting: true };
  if (!refusal) return findCertificate(await inspectWeb(admin, root), options.address);
  const cure = `Check that every A and AAAA record of ${host} leads here, and that anyone can reach port 80. Then run setup again.`;
  record.leave(lines(`certbot got no certificate for ${host}.`, asQuoted(refusal), cure), "failed");
  return undefined;
}

/** Asks as the authority will, since it limits how often one may fail. */
async function findMiss(
  { admin, root, hostLines }: Machine,
  { site, address }: SetupOptions,
): Promise<string | undefined> {
  const path = `${challengePath}pawl-${idOf(root)}`;
  const proof = hash("sha256", `${hostLines} ${root}`);
  await admin.run("install_file", challengeRoot + path, "644", proof);
  const url = new URL(`http://${address.host}${path}`);
  const answer = await visit(site, url);
  return !(answer instanceof Error) && String(answer.body) === proof ? undefined : describeMiss(answer, url);
}

export async function reloadOnRenewal({ admin, address }: Machine, { files }: Web, record: SetupRecord): Promise<void> {
  if (files.has(reloadHook)) return;
  await record.change(address.name, `Have certbot reload nginx after a renewal, by ${reloadHook}.`, () =>
    admin.run("install_file", reloadHook, "755", reloadScript),
  );
}
