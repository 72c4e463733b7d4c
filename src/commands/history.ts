import { plural } from "../base/text.ts";
import { type History, linesOf, parseHistory, recordsPerOperation } from "../protocol/journal.ts";
import type { Facts } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";
import { historyTable } from "../report/listings.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import type { RootOptions } from "../steps/root.ts";

export interface HistoryOptions extends RootOptions {
  /** How many operations to show. */
  limit: number | undefined;
  json: boolean;
}

export async function history(options: HistoryOptions): Promise<Result> {
  const { reply, entries, operations, torn } = await readHistory(await options.connect(), options);
  if (reply.outcome !== "done") return rejection(reply, options.job);
  const skipped = torn ? ` Skipped ${plural(torn, "torn line")}.` : "";
  return {
    ...resultOf(reply, `${plural(operations.length, "operation")} from the journal.${skipped}`),
    ...(options.json ? { extra: { entries } } : { listing: historyTable(operations) }),
  };
}

/** The server counts lines, so it is asked for more of them until they hold enough whole operations. */
async function readHistory(server: Server, { binding, limit }: HistoryOptions): Promise<History & { reply: Facts }> {
  for (let wanted = limit && (limit + 1) * recordsPerOperation; ; wanted &&= wanted * 8) {
    const reply = await server.ask("history", { ...binding, limit: wanted });
    const lines = linesOf(reply.journal);
    const isTail = lines.length === wanted;
    const found = parseHistory(lines, isTail, limit);
    if (!isTail || found.operations.length === limit) return { ...found, reply };
  }
}
