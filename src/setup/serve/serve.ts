// Makes a server answer at the URL. Each step is skipped where it has been taken.
import { lines, listSome } from "../../base/text.ts";
import type { Block } from "../../web/block.ts";
import type { Context } from "../context.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import { findCertificate, getCertificate, needsCertificate, reloadOnRenewal, whyNotCertify } from "./certificates.ts";
import { inspectWeb, type Web } from "./facts.ts";
import { blockFileOn, installBlock, isInstalled } from "./install-block.ts";
import { objectToLayout } from "./live-site.ts";
import { fitAmongNeighbours } from "./neighbours.ts";
import { findUnloaded, type Obstacle } from "./obstacles.ts";
import { installPackages, missingExtras } from "./packages.ts";
import { installPassword } from "./password.ts";
import { backupFileOf, phpSocketOf } from "./paths.ts";
import { preparePhp } from "./php.ts";
import type { Plan } from "./plan.ts";

const unadopted: Obstacle = {
  why: "The old site is not adopted yet, and the new block would take its place. Setup left the web server as it is.",
  outcome: "refused",
};

/** Gives whether the URL should now reach the site. */
export async function serve(plan: Plan, isInitialised: boolean, context: Context): Promise<boolean> {
  const { machine, missing } = plan;
  const { record } = context;
  const leave = ({ why, outcome }: Obstacle): false => {
    record.leave(`${machine.address.name}: ${why}`, outcome);
    return false;
  };
  if (plan.obstacle) return leave(plan.obstacle);
  if (context.options.adopt && !isInitialised) return leave(unadopted);
  const block = completeBlock(plan, machine.web);
  const misfit = await objectToLayout(machine, block, context.options, record);
  if (misfit) return leave(misfit);
  const isUpToDate = isInstalled(block, plan.fit, machine.web) && missingExtras(machine.web).length === 0;
  const mayReload = !isUpToDate || missing.length > 0 || needsCertificate(machine.web, context.options);
  const unloaded = mayReload && findUnloaded(machine.web);
  if (unloaded) return leave(unloaded);

  let web = await undoUnproved(machine, record);
  web = await installPackages(machine, missing, web, record);
  if (block.kind === "php") await preparePhp(machine, web, record);
  if (block.login) await installPassword(machine, block.login, record);
  web = await useBlock(machine, block, web, record);
  return !block.address.isHttps || secure(machine, block, web, context);
}

function completeBlock({ block }: Plan, web: Web): Block {
  return {
    ...block,
    certificate: findCertificate(web, block.address)?.directory,
    phpSocket: phpSocketOf(block.root),
    hasOwnersFile: true,
  };
}

/** The server itself was stopped between the change and its proof. */
async function undoUnproved({ admin, root, address, web }: Machine, record: SetupRecord): Promise<Web> {
  if (!web.files.has(backupFileOf(root))) return web;
  const file = blockFileOn(web, root);
  await record.change(address.name, `Take back the change to ${file} that a stopped run had not finished.`, () =>
    admin.run("put_back", file, backupFileOf(root)),
  );
  return inspectWeb(admin, root);
}

/** Gives what the server has afterwards. */
async function useBlock(machine: Machine, block: Block, web: Web, record: SetupRecord): Promise<Web> {
  const { admin, root, address } = machine;
  const fit = await fitAmongNeighbours(web, block.address);
  if (fit.withoutIpv6.length > 0) {
    const why = `${address.name}: The site is served over IPv4 only, as are those in ${listSome(fit.withoutIpv6)}: it would take their visitors on IPv6.`;
    record.leave(lines(why, "Give each of those a listen [::]:PORT, reload nginx, and run setup again."));
  }
  if (!isInstalled(block, fit, web)) {
    await installBlock(machine, block, fit, web, record);
    return inspectWeb(admin, root);
  }
  if (!web.nginx?.isRunning) await record.change(address.name, "Start nginx.", () => admin.run("start_nginx"));
  return web;
}

async function secure(machine: Machine, block: Block, web: Web, context: Context): Promise<boolean> {
  const { options, record } = context;
  const why = whyNotCertify(options);
  const present = findCertificate(web, block.address);
  if (why && !present?.isLasting) {
    record.leave(why);
    return options.targets.length > 1;
  }
  const certificate = needsCertificate(web, options) ? await getCertificate(machine, context) : present;
  if (!certificate) return false;
  await reloadOnRenewal(machine, web, record);
  if (certificate.directory !== block.certificate) {
    await useBlock(machine, { ...block, certificate: certificate.directory }, web, record);
  } else if (certificate !== present) {
    await record.change(machine.address.name, "Reload nginx.", () => machine.admin.run("start_nginx"));
  }
  return true;
}
