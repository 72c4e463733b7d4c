// What several servers must agree on before any of them acts.
import { randomBytes, randomInt } from "node:crypto";
import { type Answer, type AnyAnswer, Fleet } from "../protocol/fleet.ts";
import { hasFollowed } from "../protocol/position.ts";
import type { Twinned } from "../protocol/request.ts";

const maxClaims: number = 30;

/**
 * One marker and one mtime for all servers' copies of an upload, since a load balancer sends a visitor to any.
 * A server that fails here has lost the session that made its survey, so no upload may follow.
 */
export async function agreeOnUpload(
  surveys: readonly Answer<"survey">[],
  marker?: string,
): Promise<Twinned | { refused: AnyAnswer[] }> {
  let earliest = surveys.map(({ earliest_stamp = 0 }): number => earliest_stamp);
  for (let attempt = 0; attempt < maxClaims; attempt++) {
    // Pipelines that race would otherwise keep asking for the same second.
    const stamp = Math.max(...earliest) + randomInt(attempt * 2 + 1);
    const claims = await Fleet.of(surveys).ask("stamp", { stamp });
    if (!claims.every(hasFollowed)) return { refused: claims };
    earliest = claims.flatMap(({ earliest_stamp }): number[] => (earliest_stamp ? [earliest_stamp] : []));
    if (earliest.length === 0) return { stamp, marker: marker ?? randomBytes(16).toString("hex") };
  }
  throw new Error("Too many pipelines are uploading at once");
}
