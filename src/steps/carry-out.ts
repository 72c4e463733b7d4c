import { hasFollowed } from "../protocol/position.ts";
import type { Facts } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import { type Result, resultOf } from "../report/result.ts";
import { refusalOfAll, withServers } from "../report/servers.ts";
import type { RootOptions } from "./root.ts";

/** A command that is one journalled request, and moves no release. It acts on the servers that answer. */
export async function carryOut<Of extends keyof Decisions>(
  { connect, binding, job }: RootOptions,
  command: Of,
  fields: Decisions[Of],
  describe: (reply: Facts) => string,
): Promise<Result> {
  const fleet = await connect();
  const answers = await fleet.decide(command, { ...binding, ...fields });
  const done =
    answers.find((answer: Facts): boolean => hasFollowed(answer) && !answer.cause) ?? answers.find(hasFollowed);
  return done ? withServers(resultOf(done, describe(done)), answers, job) : refusalOfAll(answers, job);
}
