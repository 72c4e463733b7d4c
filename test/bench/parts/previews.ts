import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { checkedPublish, liveRelease, settle } from "../root.ts";
import { generateSite } from "../site/generate.ts";
import { PROJECT } from "../tools/pawl.ts";
import { openTool } from "../tools/tools.ts";

export const CROWD = { live: 200, removed: 2000 };

/** Times a preview's life in a root with one other and in a crowded one, beside rsync into an empty directory. */
export async function timePreviews(bench) {
  const { build, links, plan, record } = bench;
  const roots = { alone: await openPreviews(bench, "alone"), crowded: await openPreviews(bench, "crowded") };
  await crowd(bench, roots.crowded);
  for (const tool of Object.values(roots)) await tool.publish(links.direct, ["--preview", "steady"]);
  const rsync = openTool("tuned-rsync", bench, { label: "preview-rsync" });
  for (let run = 0; run < plan.runs.previews; run++) {
    build.rebuild();
    for (const [root, tool] of Object.entries(roots)) {
      await livePreview(bench, tool, `mr-${run}`, (subject, figures) =>
        record({ subject, tool: "pawl", root }, figures),
      );
    }
    await rsync.empty();
    record({ subject: "new", tool: rsync.name }, await checkedPublish(rsync, build, () => rsync.publish(links.relay)));
  }
}

async function openPreviews(bench, label) {
  const tool = openTool("pawl", bench, { label });
  mkdirSync(tool.root);
  await tool.run(bench.links.direct, ["init", "--previews", "--project", PROJECT]);
  return { ...tool, pathOf: (name) => join(tool.root, "previews", name) };
}

/** The new preview and the republish of `steady` both start from the build before, so they can send the same. */
async function livePreview({ build, links: { relay } }, tool, name, record) {
  const publish = (preview) =>
    checkedPublish({ root: tool.root, sites: [tool.pathOf(preview)] }, build, () =>
      tool.publish(relay, ["--preview", preview]),
    );
  record("new", await publish(name));
  record("republish", await publish("steady"));
  record("status", await tool.run(relay, ["status", "--preview", name]));
  record("remove", await tool.run(relay, ["remove", "--preview", name]));
  assert.equal(liveRelease(tool.pathOf(name)), undefined, `${name} was not removed`);
}

/** pawl makes one live preview and one removed one, of one page. The rest are copies: pawl would need many minutes. */
async function crowd({ dir, links: { direct } }, tool) {
  const page = join(dir, "one-page");
  generateSite(page, 1, 4000);
  for (const kind of Object.keys(CROWD)) {
    await tool.run(direct, ["publish", page, "--pipeline-id", "1", "--no-check", "--preview", kind]);
  }
  await tool.run(direct, ["remove", "--preview", "removed"]);
  await settle(tool.root);
  for (const [kind, count] of Object.entries(CROWD)) {
    await execa("sh", ["-ec", 'for n in $(seq 2 "$1"); do cp -a "$0" "$0-$n"; done', tool.pathOf(kind), String(count)]);
  }
  const { previews } = JSON.parse((await tool.run(direct, ["status"])).stdout);
  assert.equal(previews.length, CROWD.live, "pawl does not take the copies for previews");
}
