import type { Subject } from "../base/outcome.ts";
import type { AnyAnswer } from "../protocol/fleet.ts";
import { hasSucceeded, leaderOf } from "../protocol/position.ts";
import type { Facts } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import { type Result, resultOf } from "../report/result.ts";
import { refusalOfAll, subjectOf, withServers } from "../report/servers.ts";
import type { RootOptions } from "./root.ts";

const leftAsItIs = { outcome: "done", cause: "unchanged", causeWord: "unchanged" } as const;

/**
 * A command that is one journalled request, and moves no release. It acts on the servers that answer.
 * `isThere` knows a server that refuses because it has what the others are about to get, so that a retry can end well.
 */
export async function carryOut<Of extends keyof Decisions>(
  { connect, binding, job }: RootOptions,
  command: Of,
  fields: Decisions[Of],
  describe: (reply: Facts, subject: Subject) => string,
  isThere: (reply: Facts) => boolean = (): boolean => false,
): Promise<Result> {
  const fleet = await connect();
  const replies: AnyAnswer[] = await fleet.decide(command, { ...binding, ...fields });
  const answers = replies.every(isThere)
    ? replies
    : replies.map((reply: AnyAnswer): AnyAnswer => (isThere(reply) ? { ...reply, ...leftAsItIs } : reply));
  const changed = answers.filter((answer: Facts): boolean => hasSucceeded(answer) && !answer.cause);
  const done = changed.length > 0 ? leaderOf(changed) : answers.find(hasSucceeded);
  return done
    ? withServers(resultOf(done, describe(done, subjectOf(answers))), answers, job)
    : refusalOfAll(answers, job);
}
