import { onTestFinished } from "vitest";
import { freePort, startDaemon } from "../rig/daemon.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";
import { makeUserSite } from "../rig/users.ts";
import { serveBlock, webBlocksOf } from "../rig/web-blocks.ts";
import { blocksOf, npmPackage, PAGE, saveHook } from "./example.ts";

const [pipeline, server, program, sudoers, hook] = blocksOf("Node");

export const nodeExample = { pipeline, hook, files: { ...npmPackage(), "server.mjs": server } };

/** A server that is set up as the manual's Node example says. `serve` puts "nginx" or "caddy" in front of the app. */
export async function makeNodeSite({ init } = {}) {
  const site = await makeUserSite({ ssh: true, init });
  const port = await freePort();
  const local = (text) => text.replaceAll("/srv/site", site.root).replaceAll("3000", port);
  await startSupervisor(site, local(program));
  await site.mounts.bind(writeTree(scratch(), { site: sudoers }), "/etc/sudoers.d");
  saveHook(site, "after-switch", hook);
  const serve = async (name) => {
    const { text } = webBlocksOf(PAGE).find(({ heading, server }) => heading === "Node" && server === name);
    const web = await serveBlock({ server: name, text: local(text) }, site);
    site.env.PAWL_CHECK_TIMEOUT = "30";
    return web;
  };
  return { site, serve };
}

/** Debian's own settings, with what it reads and writes kept to the site's namespace. The app gets the tests' Node. */
async function startSupervisor(site, program) {
  const [run, bin] = [writeTree(scratch(), { sshd: {} }), writeTree(scratch(), { node: "" })];
  await site.mounts.bind(run, "/run");
  await site.mounts.bind(scratch(), "/var/log/supervisor");
  await site.mounts.bind(writeTree(scratch(), { "site.conf": program }), "/etc/supervisor/conf.d");
  await site.mounts.bind(process.execPath, `${bin}/node`);
  const command = [
    "env",
    `PATH=${bin}:/usr/bin`,
    "supervisord",
    "--nodaemon",
    "-c",
    "/etc/supervisor/supervisord.conf",
  ];
  const [file, ...args] = [...site.mounts.prefix, ...command];
  onTestFinished((await startDaemon(file, args, `${run}/supervisor.sock`)).stop);
}
