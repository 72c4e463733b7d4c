import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { type Server, withServer } from "../protocol/server.ts";
import type { Request } from "../protocol/wire.ts";
import { rejection, resultOf } from "../report/causes.ts";
import type { Result } from "../report/result.ts";

/** A command that is one journalled request, and moves no release. */
export async function decide(
  settings: Settings,
  request: Request,
  describe: (reply: Reply) => string,
): Promise<Result> {
  const reply = await withServer(settings, (server: Server): Promise<Reply> => server.decide(request));
  return reply.outcome === "done" ? resultOf(reply, describe(reply)) : rejection(reply, settings);
}
