// Why setup leaves a server's web server as it is.
import type { Outcome } from "../../base/outcome.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import { type Block, plain, servedPath, word } from "../../web/block.ts";
import { ownersFileOf } from "../../web/nginx.ts";
import type { Web } from "./facts.ts";
import { findNamesake, portsFor } from "./neighbours.ts";
import { canInstall } from "./packages.ts";
import { blockDirectories } from "./paths.ts";

export interface Obstacle {
  why: string;
  outcome: Outcome;
  /** The site is somebody else's to serve, and they get the block. */
  needsBlock?: true;
}

export function findObstacle(web: Web, block: Block, missing: readonly string[]): Obstacle | undefined {
  const shared = findSharedHost(web, block);
  if (shared) return { why: shared, outcome: "refused" };
  const owned = findOwner(web, block) ?? findLack(web, missing);
  if (owned) return { why: owned, outcome: "done", needsBlock: true };
  const { errors } = web.nginx ?? {};
  if (!errors) return undefined;
  const why = lines("nginx cannot read its settings as they are.", asQuoted(errors), cureForErrors(errors, web, block));
  return { why, outcome: "refused" };
}

function cureForErrors(errors: string, { ownFile }: Web, { kind }: Block): string {
  const certificate = /\/etc\/letsencrypt\/live\/[^/]+\//.exec(errors)?.[0];
  if (!certificate || !ownFile?.text.includes(certificate)) return "Mend them, and run setup again.";
  return `Setup's own file names that certificate. Delete ${ownFile.path}, and run setup with --serve ${kind}: it gets a new one.`;
}

/** A site below a path, whose block would take the whole host from the one that has it. */
function findSharedHost(web: Web, block: Block): string | undefined {
  const { address } = block;
  const namesake = address.path && findNamesake(web, address);
  if (!namesake) return undefined;
  const location = `location ^~ ${word(`${plain(address.path)}/`)} { alias ${word(`${servedPath(block)}/`)}; }`;
  return lines(
    `A block in ${quote(namesake.file)} serves ${address.host} already, and a host can have only one.`,
    `Give this site a host name of its own${address.hasPreviews ? "." : `, or leave out --serve and add this to that block's settings: ${location}`}`,
  );
}

/** A reload would put another person's half-done work live, and putting setup's own file back would not undo that. */
export function findUnloaded({ nginx, ownFile }: Web): Obstacle | undefined {
  const isOthers = (path: string): boolean =>
    path !== ownFile?.path && !/^\/etc\/nginx\/(pawl|modules-enabled)\//.test(path);
  const files = nginx?.unloaded.filter(isOthers) ?? [];
  if (files.length === 0) return undefined;
  const why = `nginx has not loaded the last edits of ${listSome(files)}, and setup's reload would put them live.\nIf they are ready, run nginx -s reload, and then setup again.`;
  return { why, outcome: "refused" };
}

/** Another program's words in a message. */
export function asQuoted(text: string): string {
  return text.trim().replace(/^/gm, "  | ");
}

/** The port and the name of another program that listens where the site must. */
export function findPortHolder(web: Web, { address }: Block): [number, string] | undefined {
  const listeners = web.nginx?.isRunning ? web.nginx.servers.flatMap((server) => server.listeners) : [];
  // With several addresses, two programs can share a port.
  const isShared = (port: number): boolean => listeners.some((listener): boolean => listener.port === port);
  return [...web.portHolders].find(([port]): boolean => portsFor(address).includes(port) && !isShared(port));
}

function findOwner(web: Web, block: Block): string | undefined {
  const [port, holder] = findPortHolder(web, block) ?? [];
  if (port) return `${holder ? quote(holder) : "Another program"} has port ${port}, so setup installed no web server.`;
  if (web.ownFile?.isEdited) {
    return `${web.ownFile.path} is not as setup wrote it, so setup leaves it as it is.\nTo have it written anew, move your changes into ${ownersFileOf(block.root)}, delete it, and run setup with --serve ${block.kind}.`;
  }
  const namesake = findNamesake(web, block.address);
  if (!namesake) return undefined;
  return `A block in ${quote(namesake.file)} has this site's name, so setup changed nothing in nginx.\nTo have setup serve the site, take the name away from that block, reload nginx, and run setup again. Take the whole block out only if it serves no other name.`;
}

function findLack(web: Web, missing: readonly string[]): string | undefined {
  if (missing.length > 0 && !canInstall(web)) {
    return `Setup installs packages only on Debian and Ubuntu, and finds no ${missing.join(", ")} here.`;
  }
  if (!web.nginx || web.nginx.errors || web.nginx.include) return undefined;
  return `nginx.conf includes neither ${blockDirectories.join(" nor ")}, so setup has no place for its file.`;
}
