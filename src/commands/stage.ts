import type { Settings } from "../cli/settings.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { rejection, resultOf } from "../report/causes.ts";
import { howTo, unchanged } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { withTransfer } from "../report/transfer.ts";
import { candidateOf, requestFor } from "../steps/candidate.ts";
import { deliver } from "../steps/deliver.ts";

export async function run(given: Settings): Promise<Result> {
  const candidate = candidateOf(given);
  const { settings } = candidate;
  return withServer(settings, async (server: Server): Promise<Result> => {
    const { reply, transfer } = await deliver(
      server,
      candidate,
      settings.argument ?? "",
      requestFor("stage", candidate),
    );
    if (reply.outcome === "already-live") return resultOf(reply, `${reply.release} is live already.`);
    if (reply.outcome !== "done") return rejection(reply, settings);
    const next = howTo(`publish --pipeline-id ${settings.pipelineId}`, "publish", settings);
    return withTransfer(
      resultOf(reply, `${reply.release} is staged. ${unchanged(reply)}\nTo make it live, run ${next}.`),
      transfer,
    );
  });
}
