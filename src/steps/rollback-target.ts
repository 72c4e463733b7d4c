// Where several servers go if a rollback names no release. Their pasts may differ, and positions put them in one order.
import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";
import { type Answer, followUp } from "../protocol/fleet.ts";
import { linesOf } from "../protocol/journal.ts";
import { comparePositions, isSameRelease, type Position } from "../protocol/position.ts";
import type { Reply } from "../protocol/reply.ts";
import type { RollbackFields } from "../protocol/request.ts";

type Proposal = Answer<"propose">;

/** The intent of a switch still has the release and the position that it is about to end. */
const intent = z.object({ step: z.optional(z.int()), after: z.object({ generation: z.int(), live: z.string() }) });

export function hasChoice({ outcome }: Reply<"propose">): boolean {
  return outcome === "rolled-back";
}

/** Of the targets that the `peers` propose, the one that was live last. If that is gone from them all, there is none. */
export async function chooseTarget(
  peers: readonly Proposal[],
  all: readonly Proposal[],
  fields: RollbackFields,
): Promise<string | undefined> {
  if (fields.to !== undefined) return peers.find(hasChoice)?.release;
  const skip = turnedDown(all, (proposal: Proposal): string[] => [
    ...proposal.undone,
    ...(peers.includes(proposal) ? passedOver(proposal) : []),
  ]);
  const proposals = await followUp(peers, "propose", async (peer: Proposal): Promise<Reply<"propose">> => {
    const mustChooseAgain = skip.includes(peer.release ?? "");
    return mustChooseAgain ? peer.server.ask("propose", { ...fields, skip: skip.join(" ") }) : peer;
  });
  const [latest] = proposals
    .filter((proposal: Proposal): boolean => hasChoice(proposal) || proposal.cause === "gone")
    .map((proposal: Proposal) => ({ ...lastLive(proposal).get(proposal.release ?? ""), release: proposal.release }))
    .sort((a, b): number => comparePositions(b, a));
  return proposals.find((each: Proposal): boolean => hasChoice(each) && isSameRelease(each.release, latest?.release))
    ?.release;
}

/** The releases that a server objects to, unless another has had them live since. */
export function turnedDown(all: readonly Proposal[], objectionsOf: (proposal: Proposal) => string[]): string[] {
  const pasts = all.map(lastLive);
  const releases = all.flatMap((proposal: Proposal, index: number): string[] =>
    objectionsOf(proposal).filter((release: string): boolean =>
      pasts.every((past): boolean => comparePositions(past.get(release) ?? {}, pasts[index]?.get(release) ?? {}) <= 0),
    ),
  );
  return [...new Set(releases)];
}

/** Such as a build that it has rolled back under another number. */
function passedOver({ past, release = "" }: Proposal): string[] {
  return past.slice(0, Math.max(past.indexOf(release), 0));
}

/** The position at which each release was last live on this server. */
function lastLive(proposal: Proposal): Map<string, Position> {
  const positions = new Map<string, Position>();
  for (const line of linesOf(proposal.intents)) {
    const { step, after } = intent.safeParse(parseJson(line)).data ?? {};
    // An adopted site's generation comes from its init, and says nothing of what was decided.
    if (after && (step || !after.live.startsWith("adopted-")))
      positions.set(after.live, { generation: after.generation, position_step: step });
  }
  return positions.set(proposal.live ?? "", proposal);
}
