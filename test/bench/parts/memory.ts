import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { buildOnBase, podmanCommand } from "../../rig/image.ts";
import { checkedPublish } from "../root.ts";
import { startServer } from "../server.ts";
import { openTool } from "../tools/tools.ts";

export const SERVER_MEMORY = 256 * 2 ** 20;

/** Publishes, patches every page and verifies, on a server whose container has 256 MiB, page cache included, and no swap. */
export async function runWithLittleMemory(bench) {
  const { build, record } = bench;
  const limits = [`--memory=${SERVER_MEMORY}`, `--memory-swap=${SERVER_MEMORY}`];
  // sshd's own files are in the temporary directory.
  const volumes = [bench.dir, tmpdir(), "/run/sshd"].map((dir) => `--volume=${dir}:${dir}`);
  const { links, stop } = await startServer([
    ...podmanCommand,
    "run",
    "--rm",
    ...limits,
    ...volumes,
    await buildOnBase("localhost/pawl-bench-server:latest", "test/bench/server.Dockerfile"),
  ]);
  const { direct } = links;
  try {
    assert.equal(await readCgroup(direct, "memory.max", "memory/memory.limit_in_bytes"), String(SERVER_MEMORY));
    const tool = openTool("pawl", { ...bench, links }, { label: "little" });
    await tool.empty();
    for (const subject of ["first", build.changes.at(-2)]) {
      build.rebuild(subject);
      record({ subject }, await checkedPublish(tool, build, () => tool.publish(direct)));
    }
    record({ subject: "verify" }, await tool.run(direct, ["verify"]));
    assert.match(await readCgroup(direct, "memory.events", "memory/memory.oom_control"), /^oom_kill 0$/m);
  } finally {
    await stop();
  }
}

/** One of the server's own cgroup files, by its names in versions 2 and 1. */
async function readCgroup(link, ...names) {
  const command = `cd /sys/fs/cgroup && cat ${names.join(" 2>/dev/null || cat ")}`;
  return (await link.time(["ssh", ...link.flags, link.host, command])).stdout;
}
