import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setUpCapistrano } from "../../rig/capistrano.ts";
import { KEEP_RELEASES, liveRelease, remove } from "../root.ts";
import { pawl } from "./pawl.ts";
import { peer } from "./peer.ts";
import { tunedFlags, tunedRsync, usualScript } from "./rsync.ts";
import { shipit } from "./shipit.ts";

export const TOOLS = {
  pawl: { title: "pawl", open: pawl },
  baseline: { title: "Baseline", open: pawl },
  "tuned-rsync": { title: "Tuned rsync", open: peer(tunedRsync, { shared: true }) },
  shipit: { title: "Shipit", open: peer(shipit, { shared: true }), slow: true, namesBySecond: true },
  capistrano: { title: "Capistrano", open: peer(capistrano), slow: true, namesBySecond: true },
  script: { title: "Usual script", open: peer(usualScript), slow: true },
};

/**
 * Gives a tool a root under `dir`, by its `label`. A tool opened twice finds its root as it was left. `disks` are the
 * directories that each server sees at `dir`, and `hook` is a command for the server to run before each switch.
 */
export function openTool(name, bench, { label = name, disks = [bench.dir], hook } = {}) {
  const { dir, build, links } = bench;
  const { open, slow, namesBySecond } = TOOLS[name];
  const [root, ...sites] = [dir, ...disks].map((disk) => join(disk, `${label}-root`));
  const tool = open({ ...bench, name, dir: join(dir, label), root, sites, hook, namesBySecond });
  const empty = async () => {
    for (const site of sites) {
      await remove(site);
      mkdirSync(site);
    }
    await tool.init();
  };
  /** Leaves the build live on a full root, where each publish must also remove a release. */
  const warmUp = async ({ isLive = false } = {}) => {
    if (!liveRelease(sites[0])) await empty();
    build.pipeline++;
    if (!isLive) await tool.publish(links.direct);
    await tool.fill();
  };
  return { ...tool, name, root, sites, slow, empty, warmUp };
}

function capistrano({ dir, root, build, link: { sshd, ports } }) {
  const settings = { keepReleases: KEEP_RELEASES, rsyncFlags: tunedFlags(build) };
  return setUpCapistrano(dir, { sshd, ports, root, build: build.dir, ...settings }).command;
}
