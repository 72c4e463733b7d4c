import type { Facts } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import type { RootOptions } from "./root.ts";

/** A command that is one journalled request, and moves no release. */
export async function carryOut<Of extends keyof Decisions>(
  { connect, binding, job }: RootOptions,
  command: Of,
  fields: Decisions[Of],
  describe: (reply: Facts) => string,
): Promise<Result> {
  const server = await connect();
  const reply = await server.decide(command, { ...binding, ...fields });
  return reply.outcome === "done" ? resultOf(reply, describe(reply)) : rejection(reply, job);
}
