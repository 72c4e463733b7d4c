import { checkedPublish } from "../root.ts";
import { rounds } from "../rounds.ts";
import { openTool } from "../tools/tools.ts";

/** Times every tool on each change and link. In a round all publish the same build. */
export async function timePublishing(bench) {
  const { build, links, plan, record } = bench;
  const tools = plan.tools.map((name) => openTool(name, bench));
  const playRound = rounds(plan);

  // The runs are the outer loop, so a tool that runs only once has seen every build until then.
  async function timeChanges(changes) {
    for (let run = 0; run < plan.runs.publish; run++) {
      for (const link of Object.values(links).filter(({ name }) => run < plan.runs[name])) {
        for (const change of changes) await timeRound(run, link, change);
      }
    }
  }

  async function timeRound(run, link, change) {
    const row = { link: link.name, subject: change };
    build.rebuild(change);
    await playRound(tools, run, async (tool) => {
      if (change === "first") await tool.empty();
      record({ ...row, tool: tool.name }, await checkedPublish(tool, build, () => tool.publish(link)));
    });
    if (plan.takesPart({ slow: true }, run)) record({ ...row, tool: "floor" }, await link.floor());
  }

  const isLive = plan.changes.includes("first");
  if (isLive) await timeChanges(["first"]);
  const later = plan.changes.filter((change) => change !== "first" && build.changes.includes(change));
  if (later.length > 0) for (const tool of tools) await tool.warmUp({ isLive });
  await timeChanges(later);
}
