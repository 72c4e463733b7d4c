// What a run does about a server's web server. It is decided before anything changes.
import { invalid } from "../../base/outcome.ts";
import { urlOf } from "../../web/address.ts";
import type { Block } from "../../web/block.ts";
import type { Nginx } from "../../web/nginx.ts";
import type { Machine } from "../machine.ts";
import type { SetupOptions } from "../options.ts";
import { needsCertificate } from "./certificates.ts";
import { objectToMove } from "./live-site.ts";
import { fitAmongNeighbours } from "./neighbours.ts";
import { findObstacle, type Obstacle } from "./obstacles.ts";
import type { Choices } from "./own-file.ts";
import { missingPrograms } from "./packages.ts";
import { type PrintedBlock, printBlock } from "./printed.ts";

export interface Plan {
  machine: Machine;
  /** Without what only installing gives it: the certificate and the pool. */
  block: Block;
  fit: Nginx;
  /** The packages that the block needs and the server lacks. */
  missing: string[];
  /** --serve was given, now or to an earlier run. */
  isAsked: boolean;
  obstacle: Obstacle | undefined;
  /** The block for the user, unless setup is to install it. */
  printed: PrintedBlock | undefined;
}

/** What is not said now stays as the last run, or else the live release, has it. Only --serve without --public brings a password back. */
export function choicesOf(
  machines: readonly Machine[],
  { address, serve, webRoot, previews, isPublic }: SetupOptions,
): Choices {
  const last = machines.map(({ web }) => web.ownFile?.choices).find(Boolean);
  const served = webRoot ?? (last ? last.webRoot : machines.map(({ liveWebRoot }) => liveWebRoot).find(Boolean));
  return {
    url: urlOf(address),
    kind: serve ?? last?.kind ?? "static",
    webRoot: served === "." ? undefined : served,
    hasPassword: previews && !isPublic && (serve !== undefined || last?.hasPassword !== false),
  };
}

/** Throws for what cannot stand in a block. */
export async function planServing(
  machine: Machine,
  { kind, webRoot }: Choices,
  login: string | undefined,
  options: SetupOptions,
): Promise<Plan> {
  const { web, root } = machine;
  const { address } = options;
  if (kind === "php" && address.path) {
    throw invalid("The PHP block serves a whole host, and --url has a path.\nGive the app a host name of its own.");
  }
  const block: Block = { kind, address, root, webRoot, login };
  const fit = await fitAmongNeighbours(web, address);
  const missing = missingPrograms(web, block, needsCertificate(web, options));
  const isAsked = options.serve !== undefined || web.ownFile?.choices !== undefined;
  const obstacle = isAsked ? (findObstacle(web, block, missing) ?? (await objectToMove(machine, options))) : undefined;
  const printed = printBlock(machine, block, fit, isAsked);
  const isPrinted = !isAsked || obstacle?.needsBlock === true;
  return { machine, block, fit, missing, isAsked, obstacle, printed: isPrinted ? printed : undefined };
}

export function isToBeServed({ isAsked, obstacle }: Plan): boolean {
  return isAsked && !obstacle;
}

/** Such a root takes that user's group, and not the web server's. */
export function hasCodeUser(plan: Plan): boolean {
  return plan.machine.web.codeGroups !== undefined || (plan.block.kind === "php" && isToBeServed(plan));
}
