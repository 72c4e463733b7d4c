import { hasSucceeded, leaderOf } from "../protocol/position.ts";
import { howTo, unchanged } from "../report/phrases.ts";
import { type Result, resultOf } from "../report/result.ts";
import { refusalOfAll, withServers } from "../report/servers.ts";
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
  const sent = await deliver(await connect(), { command: "stage", fields, candidate, directory });
  if ("refused" in sent) return refusalOfAll(sent.refused, job);
  const { answers, transfer } = sent;
  await reportUpkeep(answers);
  if (!answers.every(hasSucceeded)) return refusalOfAll(answers, job);
  const staged = answers.find(({ outcome }): boolean => outcome === "done");
  const leader = leaderOf(answers);
  const reply = staged && leader.outcome !== "done" ? staged : leader;
  const next = howTo(`publish --pipeline-id ${fields.pipeline}`, "publish", job);
  const message = staged
    ? `${reply.release} is staged. ${unchanged(leader, "The site")}\nTo make it live, run ${next}.`
    : `${reply.release} is live already.`;
  return withServers(withTransfer(resultOf(reply, message), staged && transfer), answers, job);
}
