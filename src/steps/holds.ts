import pLimit from "p-limit";
import type { Holds } from "../check/finding.ts";
import type { Server } from "../protocol/server.ts";

/** Asks a server about each file once, and one at a time, as its session needs. No answer counts as no. */
export function askForFiles(server: Server): Holds {
  const inTurn = pLimit(1);
  const answers = new Map<string, Promise<boolean>>();
  const ask = (page: string): Promise<boolean> =>
    server.ask("holds", { page }).then(
      ({ held }): boolean => held === true,
      (): boolean => false,
    );
  return (file: string): Promise<boolean> => {
    const answer = answers.get(file) ?? inTurn(ask, file);
    answers.set(file, answer);
    return answer;
  };
}
