import { isPreviewList, listPreviews } from "../report/previews.ts";
import { rejection } from "../report/rejection.ts";
import type { Result } from "../report/result.ts";
import { describeStatus, statusJournalLines } from "../report/status.ts";
import type { RootOptions } from "../steps/root.ts";

export async function status({ connect, binding, job }: RootOptions): Promise<Result> {
  const server = await connect();
  const reply = await server.ask("status", { ...binding, limit: statusJournalLines });
  if (reply.fatal || reply.outcome === "refused") return rejection(reply, job);
  return isPreviewList(reply) ? listPreviews(reply) : describeStatus(reply, job);
}
