import { plural } from "../base/text.ts";
import type { Settings } from "../cli/settings.ts";
import { type Entry, parseEntry } from "../protocol/journal.ts";
import type { Reply } from "../protocol/reply.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { rejection, resultOf } from "../report/causes.ts";
import { historyTable } from "../report/listings.ts";
import type { Result } from "../report/result.ts";

export async function run(settings: Settings): Promise<Result> {
  const request = { command: "history", limit: settings.limit };
  const reply = await withServer(settings, (server: Server): Promise<Reply> => server.ask(request));
  if (reply.outcome !== "done") return rejection(reply, settings);
  const records = (reply.journal?.toString() ?? "").split("\n").filter((line: string): boolean => line.trim() !== "");
  const entries = records.map(parseEntry).filter((entry): entry is Entry => entry !== undefined);
  const torn = records.length - entries.length;
  const message = `${plural(entries.length, "record")} from the journal.${torn ? ` Skipped ${plural(torn, "torn line")}.` : ""}`;
  return {
    ...resultOf(reply, message),
    ...(settings.json ? { extra: { entries } } : { listing: historyTable(entries) }),
  };
}
