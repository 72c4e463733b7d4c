import assert from "node:assert/strict";
import { join } from "node:path";
import { checkedPublish, liveRelease, settle } from "../root.ts";
import { PROJECT } from "../tools/pawl.ts";
import { openTool } from "../tools/tools.ts";

/** Times each of pawl's commands through the relay, and the baseline's. */
export async function timeCommands(bench) {
  const { relay } = bench.links;
  for (const name of bench.plan.tools.filter((name) => ["pawl", "baseline"].includes(name))) {
    const tool = openTool(name, bench);
    const observe = async (subject, command) =>
      bench.record({ link: relay.name, subject, tool: name }, await command());
    await tool.warmUp();
    for (let run = 0; run < bench.plan.runs.commands; run++) {
      await observe("floor", relay.floor);
      await runEveryCommand(bench, tool, { link: relay, observe });
    }
  }
}

/** Runs each command once, as `observe(name, command)` on a quiet disk, and leaves the latest build live. */
export async function runEveryCommand({ build, dir, links }, tool, { link, observe }) {
  const { root } = tool;
  const pipeline = () => ["--pipeline-id", String(build.pipeline)];
  const reason = ["--reason", "benchmark"];
  const step = async (name, args = [name]) => {
    await settle(root);
    await observe(name, () => tool.run(link, args));
  };

  build.rebuild();
  await checkedPublish(tool, build, () => observe("publish", () => tool.publish(link)));
  const previous = liveRelease(root);

  build.rebuild();
  const passport = ["--passport", join(dir, "passport.json"), "--project", PROJECT, ...pipeline()];
  await observe("pack", () => link.time([...tool.cli, "pack", build.dir, ...passport]));
  await step("stage", ["stage", build.dir, ...pipeline()]);
  await checkedPublish(tool, build, () => step("switch", ["publish", ...pipeline(), "--no-check"]));
  const latest = liveRelease(root);

  const rollback = (from, ...to) => ["rollback", "--expect", from, ...to, ...reason, "--no-check"];
  await step("rollback", rollback(latest));
  assert.equal(liveRelease(root), previous);
  await tool.run(links.direct, rollback(previous, "--to", latest));

  for (const name of ["status", "history", "verify", "doctor"]) await step(name);
  await step("freeze", ["freeze", ...reason]);
  await step("unfreeze");
}
