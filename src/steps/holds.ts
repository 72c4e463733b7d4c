import type { Holds } from "../check/finding.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";

/** Asks a server about each file once. No answer counts as no. */
export function askForFiles(server: Server): Holds {
  const answers = new Map<string, Promise<Reply<"holds"> | undefined>>();
  const ask = (page: string): Promise<Reply<"holds"> | undefined> =>
    server.ask("holds", { page }).catch((): undefined => undefined);
  return async (file: string, where?: "earlier"): Promise<boolean> => {
    const answer = answers.get(file) ?? ask(file);
    answers.set(file, answer);
    return (await answer)?.[where ? "held_earlier" : "held"] === true;
  };
}
