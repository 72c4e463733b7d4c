import { appendFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { makeSite, startPawl } from "../rig/pawl.ts";

test("history counts the operations that it shows, and a limit never cuts one off", async () => {
  const site = await makeSite();
  await site.publish(2);
  await site.publish(1);
  await site.publish(3);
  // The check of pipeline 2 ends last, as a slow one can.
  const records = site.journal();
  const slow = records.findLast(({ pipeline_id }) => pipeline_id === 2);
  records.push({ ...records.at(-1), op: slow.op, event: "check", command: "checked", check: "superseded" });
  writeFileSync(site.path("journal.jsonl"), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const ops = [...new Set(records.map(({ op }) => op))];

  for (const tornLines of [0, 4, 30]) {
    appendFileSync(site.path("journal.jsonl"), "{\n".repeat(tornLines));
    for (const limit of [1, 3, 9]) {
      const { entries, message } = await site.run("history", "--limit", limit);
      expect(entries).toEqual(records.filter(({ op }) => ops.slice(-limit).includes(op)));
      expect(message).toMatch(new RegExp(`^${Math.min(limit, 4)} operations? from`));
    }
  }
  const { stdout, stderr } = await startPawl(["history", "--limit", 3], { env: site.env });
  expect(stdout.split("\n").slice(1)).toEqual(
    [/ 2-\w+ +accepted +2 +superseded/, / 1-\w+ +stale-rejected/, / 3-\w+ +accepted/].map((row) =>
      expect.stringMatching(row),
    ),
  );
  expect(stderr).toBe("done: 3 operations from the journal. Skipped 34 torn lines.");
});
