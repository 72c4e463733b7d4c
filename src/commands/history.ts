import { plural } from "../base/text.ts";
import { type Entry, parseEntry } from "../protocol/journal.ts";
import { historyTable } from "../report/listings.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";

export interface HistoryOptions extends RootOptions {
  limit: number | undefined;
  json: boolean;
}

export async function history({ connect, job, limit, json }: HistoryOptions): Promise<Result> {
  const server = await connect();
  const reply = await server.ask("history", { limit });
  if (reply.outcome !== "done") return rejection(reply, job);
  const records = (reply.journal?.toString() ?? "").split("\n").filter((line: string): boolean => line.trim() !== "");
  const entries = records.map(parseEntry).filter((entry): entry is Entry => entry !== undefined);
  const torn = records.length - entries.length;
  const message = `${plural(entries.length, "record")} from the journal.${torn ? ` Skipped ${plural(torn, "torn line")}.` : ""}`;
  return {
    ...resultOf(reply, message),
    ...(json ? { extra: { entries } } : { listing: historyTable(entries) }),
  };
}
