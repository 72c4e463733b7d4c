// Each of several servers says what it alone would make of a rollback. One's choice then becomes the order for all.
import { type Answer, type AnyAnswer, Fleet, followUpAsAnswered, promptAnswers } from "../protocol/fleet.ts";
import { comparePositions, hasPosition, hasSucceeded, isSameRelease, leaderOf } from "../protocol/position.ts";
import type { CheckFields, RollbackFields, RollbackOrder } from "../protocol/request.ts";
import { chooseTarget, hasChoice, turnedDown } from "./rollback-target.ts";

type Proposal = Answer<"propose">;

/** Has every server that answers roll back to one release. A slow one holds up no other, and gets the same order later. */
export async function orderRollback(
  fleet: Fleet,
  fields: RollbackFields & CheckFields,
): Promise<Answer<"rollback">[] | { refused: AnyAnswer[] }> {
  if (!fleet.isMany) return fleet.decide("rollback", fields);
  const question = { ...fields, dry_run: undefined };
  const pending = fleet.poll("propose", question);
  let proposals = await promptAnswers(pending, hasSucceeded);
  let order = await findOrder(proposals, question);
  if (!order) {
    proposals = await Promise.all(pending);
    order = await findOrder(proposals, question);
  }
  if (!order) return { refused: await refuse(proposals, fields) };
  const undone = turnedDown(rank(proposals), (proposal: Proposal): string[] => proposal.undone);
  return followUpAsAnswered(pending, "rollback", async (proposal: Proposal): Promise<Answer<"rollback">> => {
    // A server that missed the rollback of its live release makes up for that now.
    const expect = undone.find((release: string): boolean => release === proposal.live) ?? order.expect;
    const reply = await proposal.server.decide("rollback", { ...fields, ...order, expect });
    // It answered too late to lead, and no job is under way that would bring the others to its release.
    const wasAhead = reply.cause === "superseded" && comparePositions(reply, proposal) === 0;
    return { ...reply, outcome: wasAhead ? "refused" : reply.outcome, server: proposal.server, formerly: proposal };
  });
}

async function findOrder(proposals: readonly Proposal[], fields: RollbackFields): Promise<RollbackOrder | undefined> {
  const ranked = rank(proposals);
  const [leader] = ranked;
  if (!leader) return undefined;
  const { generation = 0, position_step: step = 0, live = "" } = leader;
  if (leader.outcome === "already-live" || ranked.some((behind: Proposal): boolean => leadsTo(behind, leader))) {
    // A retry: the others take the leader's position. One that has it with another release needs a higher.
    const hasRival = ranked.some((other) => comparePositions(other, leader) === 0 && !isSameRelease(other.live, live));
    const expect = fields.expect === "current" ? (leader.past[0] ?? live) : fields.expect;
    return { target: live, generation, step: hasRival ? step + 1 : step, expect };
  }
  const peers = ranked.filter((each: Proposal): boolean => isSameRelease(each.live, live));
  const target = await chooseTarget(peers, ranked, fields);
  return target ? { target, generation, step: step + 1, expect: live } : undefined;
}

/** The leader, and then the others by their positions. Of two at one position, the one that can do as asked is first. */
function rank(proposals: readonly Proposal[]): Proposal[] {
  const placed = proposals
    .filter(hasPosition)
    .sort((a, b): number => comparePositions(b, a) || Number(hasSucceeded(b)) - Number(hasSucceeded(a)));
  return placed.length > 0 ? [...new Set([leaderOf(placed), ...placed])] : [];
}

/** Whether the leader stands where this proposal would put it. It followed a first try, and never had the expected release. */
function leadsTo(behind: Proposal, leader: Proposal): boolean {
  const next = { ...behind, position_step: (behind.position_step ?? 0) + 1 };
  const isThere = isSameRelease(behind.release, leader.live) && comparePositions(next, leader) === 0;
  return hasChoice(behind) && isThere;
}

/** The leader is asked in earnest, so that its journal has the refusal. The request is held, and so switches nothing. */
async function refuse(proposals: Proposal[], fields: RollbackFields): Promise<AnyAnswer[]> {
  const ranked = rank(proposals);
  const [first] = ranked;
  if (!first) return proposals;
  // The first may have a target that lies beyond another's gap.
  const leader = (hasSucceeded(first) && ranked.find(({ cause }: Proposal): boolean => cause === "gone")) || first;
  const isRefusal = !hasSucceeded(leader);
  if (isRefusal) await Fleet.of([leader]).decide("rollback", { ...fields, hold: true });
  const noTarget = { outcome: "refused", cause: "no-target", causeWord: "no-target" } as const;
  return proposals.map((proposal: Proposal): AnyAnswer => {
    if (proposal === leader) return isRefusal ? leader : { ...leader, ...noTarget };
    // What the others would have done alone does not count.
    return hasPosition(proposal) ? { ...proposal, outcome: "done", causeWord: undefined } : proposal;
  });
}
