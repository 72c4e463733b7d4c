import type { Reply } from "../protocol/reply.ts";
import type { Questions } from "../protocol/request.ts";
import type { Server } from "../protocol/server.ts";

/** Asks about a root, and turns the answer into a refusal if the root is not of the project and stream named. */
export async function inspect<Of extends "status" | "history" | "verify">(
  server: Server,
  command: Of,
  fields: Questions[Of],
): Promise<Reply<Of>> {
  const reply = await server.ask(command, fields);
  const { project = reply.project, stream = reply.stream } = fields;
  if (reply.project === undefined || (project === reply.project && stream === reply.stream)) return reply;
  return { ...reply, outcome: "refused", cause: "binding", causeWord: "binding" };
}
