import { plural } from "../base/text.ts";
import type { Answer } from "../protocol/fleet.ts";
import { type History, linesOf, parseHistory, recordsPerOperation } from "../protocol/journal.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";
import { historyTable } from "../report/listings.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { sideBySide } from "../report/servers.ts";
import type { RootOptions } from "../steps/root.ts";

export interface HistoryOptions extends RootOptions {
  /** How many operations to show. */
  limit: number | undefined;
  json: boolean;
}

export async function history(options: HistoryOptions): Promise<Result> {
  const fleet = await options.connect();
  const answers = await fleet.each("history", (server: Server) => askForHistory(server, options));
  return sideBySide(answers, (reply: Answer<"history">): Result => {
    if (reply.outcome !== "done") return rejection(reply, options.job);
    const { entries, operations, torn } = historyIn(reply, options.limit);
    const skipped = torn ? ` Skipped ${plural(torn, "torn line")}.` : "";
    return {
      ...resultOf(reply, `${plural(operations.length, "operation")} from the journal.${skipped}`),
      ...(options.json ? { extra: { entries } } : { listing: historyTable(operations) }),
    };
  });
}

/** The server counts lines, so it is asked for more of them until they hold enough whole operations. */
async function askForHistory(server: Server, { binding, limit }: HistoryOptions): Promise<Reply<"history">> {
  for (let wanted = limit && (limit + 1) * recordsPerOperation; ; wanted &&= wanted * 8) {
    const reply = await server.ask("history", { ...binding, limit: wanted });
    if (!limit || linesOf(reply.journal).length !== wanted) return reply;
    if (historyIn(reply, limit).operations.length === limit) return reply;
  }
}

function historyIn({ journal, request }: Reply<"history">, limit: number | undefined): History {
  const lines = linesOf(journal);
  return parseHistory(lines, lines.length === request.limit, limit);
}
