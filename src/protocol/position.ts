// Where servers stand towards each other. A position is a generation, and then a step that rollbacks raise within it.
import { outcomes } from "../base/outcome.ts";
import type { Facts } from "./reply.ts";

export type Position = Partial<Pick<Facts, "generation" | "position_step">>;

/** Above 0 if the first server is further on. A server that gave no position is behind all. */
export function comparePositions(first: Position, second: Position): number {
  return (
    (first.generation ?? -1) - (second.generation ?? -1) || (first.position_step ?? 0) - (second.position_step ?? 0)
  );
}

/** The server with the highest position, among those with a release of pawl's if there are any. The first wins a tie. */
export function leaderOf<Each extends Facts>(answers: readonly Each[]): Each {
  const published = answers.filter(hasPublished);
  return (published.length > 0 ? published : answers).reduce(
    (leader: Each, next: Each): Each => (comparePositions(next, leader) > 0 ? next : leader),
  );
}

export function hasPublished({ passport, undone }: Facts): boolean {
  return passport !== undefined || undone.length > 0;
}

/** Whether its position means anything: an unsettled root's is in doubt, and another project's counts other pipelines. */
export function hasPosition({ state, cause }: Facts): boolean {
  return state === "settled" && cause !== "binding";
}

/** Whether its outcome has exit code 0. */
export function hasSucceeded({ outcome }: Facts): boolean {
  return outcomes[outcome].exitCode === 0;
}

/** Whether a later decision reached the server first. Another build of the same pipeline is not a later one. */
export function isSuperseded({ outcome, generation, position_step: step, request }: Facts): boolean {
  return outcome === "stale-rejected" && (generation !== request.pipeline || Boolean(step));
}

/** Each server has a name of its own for the site that it adopted. */
export function isSameRelease(first: string | undefined, second: string | undefined): boolean {
  return first === second || [first, second].every((name): boolean => name?.startsWith("adopted-") === true);
}
