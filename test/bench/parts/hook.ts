import { checkedPublish } from "../root.ts";
import { rounds } from "../rounds.ts";
import { openTool } from "../tools/tools.ts";

/** Times a republish to a root with a hook, where pawl copies the files that it would otherwise link. */
export async function timeHook(bench) {
  const { build, links, plan, record } = bench;
  const tools = ["pawl", "shipit"].map((name) => openTool(name, bench, { label: `${name}-hook`, hook: "true" }));
  const playRound = rounds(plan);
  for (const tool of tools) await tool.warmUp();
  for (let run = 0; run < plan.runs.hook; run++) {
    build.rebuild();
    await playRound(tools, run, async (tool) =>
      record({ tool: tool.name }, await checkedPublish(tool, build, () => tool.publish(links.relay))),
    );
  }
}
