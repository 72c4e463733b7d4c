import { howTo, unchanged } from "../report/phrases.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { withTransfer } from "../report/transfer.ts";
import { type Candidate, releaseFields } from "../steps/candidate.ts";
import { deliver } from "../steps/deliver.ts";
import type { RootOptions } from "../steps/root.ts";
import { reportUpkeep } from "../steps/upkeep.ts";

export interface StageOptions extends Omit<RootOptions, "binding"> {
  candidate: Candidate;
  directory: string;
}

export async function stage({ connect, job, candidate, directory }: StageOptions): Promise<Result> {
  const fields = releaseFields(candidate);
  const server = await connect();
  const sent = await deliver(server, { command: "stage", fields, candidate, directory });
  if ("failure" in sent) return rejection(sent.failure, job);
  const { reply, transfer } = sent;
  await reportUpkeep(server, reply);
  if (reply.outcome === "already-live") return resultOf(reply, `${reply.release} is live already.`);
  if (reply.outcome !== "done") return rejection(reply, job);
  const next = howTo(`publish --pipeline-id ${fields.pipeline}`, "publish", job);
  const message = `${reply.release} is staged. ${unchanged(reply)}\nTo make it live, run ${next}.`;
  return withTransfer(resultOf(reply, message), transfer);
}
