import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { until } from "../../rig/daemon.ts";
import { settle } from "../root.ts";
import { openTool } from "../tools/tools.ts";
import { runEveryCommand } from "./commands.ts";

const LONG_JOURNAL = 100_000;
export const JOURNALS = { short: "short journal", long: `${LONG_JOURNAL.toLocaleString("en")} entries` };

/** Records each command's longest hold on the lock, first with the journal as it is and then with a long one. */
export async function timeLock(bench) {
  const tool = openTool("pawl", bench);
  await tool.warmUp();
  for (const journal of Object.keys(JOURNALS).filter((name) => bench.plan.journals.includes(name))) {
    if (journal === "long") lengthenJournal(tool.root);
    const observe = async (subject, command) => {
      const holds = await watchLock(join(tool.root, "deploy.lock"), () => command().then(() => settle(tool.root)));
      if (holds.length > 0) bench.record({ journal, subject, tool: "pawl" }, { ms: Math.max(...holds) });
      else assert.ok(!["publish", "switch", "rollback"].includes(subject), `${subject} was not seen to take the lock`);
    };
    for (let run = 0; run < bench.plan.runs.lock; run++) {
      await runEveryCommand(bench, tool, { link: bench.links.direct, observe });
    }
  }
}

/** How long `file` stayed open, in ms, each time during `action`. A lock cannot outlast the file's last close. */
export async function watchLock(file, action) {
  const flags = ["--monitor", "--event", "open,close", "--format", "%e"];
  // Given the file's whole path, the watcher would count as a process that is at work in the root.
  const watcher = execa("inotifywait", [...flags, relative("/", file)], { cwd: "/", reject: false, buffer: false });
  const holds = [];
  let [ready, open, since] = [false, 0, 0];
  createInterface(watcher.stderr).on("line", (line) => {
    ready ||= line.includes("established");
  });
  createInterface(watcher.stdout).on("line", (event) => {
    if (event === "OPEN") {
      if (open++ === 0) since = performance.now();
    } else if (--open === 0) holds.push(performance.now() - since);
  });
  try {
    await until(() => ready, "inotifywait to start");
    await action();
    await until(() => open === 0, `${file} to be closed`);
    return holds;
  } finally {
    watcher.kill();
    await watcher;
  }
}

/** Repeats the last record, which carries the present state. */
function lengthenJournal(root) {
  const journal = join(root, "journal.jsonl");
  const lines = readFileSync(journal, "utf8").trimEnd().split("\n");
  appendFileSync(journal, `${lines.at(-1)}\n`.repeat(LONG_JOURNAL - lines.length));
}
