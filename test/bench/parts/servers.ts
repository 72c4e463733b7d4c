import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { checkedPublish } from "../root.ts";
import { rounds } from "../rounds.ts";
import { startServers } from "../server.ts";
import { openTool } from "../tools/tools.ts";

export const SERVERS = 5;

/** Times a republish to five servers, each behind its own relay, and pawl's to one of them. */
export async function timeServers(bench) {
  const { build, plan, record } = bench;
  // Shipit and Capistrano use one path on every server, so each sshd sees a directory of its own there.
  const [dir, ...disks] = Array.from({ length: 1 + SERVERS }, (_, n) => join(bench.dir, `server-${n}`));
  for (const path of [dir, ...disks]) mkdirSync(path);
  const mount = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"'];
  const { links, first, stop } = await startServers(disks.map((disk) => [...mount, disk, dir]));
  const open = (name, over, options) => ({
    ...openTool(name, { ...bench, dir, links: over }, options),
    link: over.relay,
  });
  const tools = [
    open("pawl", { relay: first, direct: first }, { label: "one", disks: disks.slice(0, 1) }),
    ...["pawl", "shipit", "capistrano"].map((name) => open(name, links, { disks })),
  ];
  const playRound = rounds(plan);
  try {
    for (const tool of tools) await tool.warmUp();
    for (let run = 0; run < plan.runs.servers; run++) {
      build.rebuild();
      await playRound(tools, run, async (tool) => {
        const figures = await checkedPublish(tool, build, () => tool.publish(tool.link));
        record({ tool: tool.name, servers: tool.sites.length }, { ...figures, spread: spreadOf(tool.sites) });
      });
    }
  } finally {
    await stop();
  }
}

/** The time from the first switch to the last. Renaming a link sets its ctime, to the kernel's last tick. */
function spreadOf(sites) {
  const switched = sites.map((site) => lstatSync(join(site, "current")).ctimeMs);
  return Math.max(...switched) - Math.min(...switched);
}
