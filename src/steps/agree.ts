// What several servers must agree on before any of them acts.
import { randomBytes, randomInt } from "node:crypto";
import { type Answer, type AnyAnswer, Fleet } from "../protocol/fleet.ts";
import { comparePositions, hasFollowed, hasPosition, isSameRelease, leaderOf } from "../protocol/position.ts";
import type { Following, RollbackFields, Twinned } from "../protocol/request.ts";

type Proposal = Answer<"propose">;

export interface Agreement {
  /** What every server is to do. One server needs none. */
  order?: Following;
  /** Those that did not answer, and are not tried again. */
  absent: AnyAnswer[];
  /** The answers, if there is no rollback. */
  refused?: AnyAnswer[];
}

// The leader expects what is live there, but has nowhere to go. Another server may.
const withoutTarget: readonly unknown[] = ["no-target", "never-live"];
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

/** The leader's release and next position, for a rollback. */
export async function agreeOnRollback(fleet: Fleet, fields: RollbackFields): Promise<Agreement> {
  if (!fleet.isMany) return { absent: [] };
  const proposals = await fleet.ask("propose", { ...fields, dry_run: undefined });
  const absent = proposals.filter(({ fatal }: Proposal): boolean => fatal === true);
  const settled = proposals.filter(hasPosition);
  if (settled.length === 0) return { absent, refused: proposals };
  // Of two at one position, the one that can do as asked leads.
  const leader = leaderOf([...settled.filter(hasFollowed), ...settled]);
  const order = orderOf(leader, settled, fields) ?? findBegunOrder(leader, settled, fields);
  return order ? { absent, order } : { absent, refused: await refuse(leader, proposals, fields) };
}

/** What all are to do if this server leads. Undefined if it would refuse. */
function orderOf(leader: Proposal, settled: readonly Proposal[], fields: RollbackFields): Following | undefined {
  const others = settled.filter((other): boolean => other !== leader).sort((a, b): number => comparePositions(b, a));
  if (leader.outcome === "already-live") return repeatOrder(leader, others);
  const target = mayGoBack(leader) ? chooseTarget(leader, others, fields.to) : undefined;
  if (target === undefined) return undefined;
  const { generation = 0, position_step: step = 0, live } = leader;
  const kind = leader.outcome === "rolled-back" ? leader.kind : fields.automatic ? "rollback-auto" : "rollback";
  return { to: target, generation, step: step + 1, kind, undoes: live, expect: live };
}

/** A server that never had the expected release leads if it alone followed the first try. It stands where that order put it. */
function findBegunOrder(leader: Proposal, settled: readonly Proposal[], fields: RollbackFields): Following | undefined {
  const hasLedHere = ({ to, generation, step }: Following): boolean =>
    isSameRelease(to, leader.live) && generation === leader.generation && step === leader.position_step;
  return settled
    .filter(({ outcome }: Proposal): boolean => outcome === "rolled-back")
    .flatMap((behind: Proposal): Following | [] => orderOf(behind, settled, fields) ?? [])
    .find(hasLedHere);
}

function mayGoBack({ outcome, cause }: Proposal): boolean {
  return outcome === "rolled-back" || withoutTarget.includes(cause);
}

/** The leader has been there already, so the others take its position. One that has it with another release needs a higher. */
function repeatOrder(leader: Proposal, others: readonly Proposal[]): Following {
  const { generation = 0, position_step: step = 0, live = "", kind, last_replaced: undoes } = leader;
  const hasRival = others.some((other) => comparePositions(other, leader) === 0 && !isSameRelease(other.live, live));
  return {
    to: live,
    generation,
    step: step + Number(hasRival),
    kind: kind?.startsWith("rollback") ? kind : "return",
    undoes,
  };
}

function chooseTarget(leader: Proposal, others: readonly Proposal[], to: string | undefined): string | undefined {
  const undone = to === undefined ? [leader, ...others].flatMap((proposal): string[] => proposal.undone) : [];
  return [leader, ...others]
    .flatMap(({ targets }: Proposal): string[] => targets)
    .find((release: string): boolean => !isSameRelease(release, leader.live) && !undone.includes(release));
}

/** The leader is asked in earnest, so that its journal has the refusal. The request is held, and so switches nothing. */
async function refuse(leader: Proposal, proposals: readonly Proposal[], fields: RollbackFields): Promise<AnyAnswer[]> {
  const isRefusal = !hasFollowed(leader);
  if (isRefusal) await Fleet.of([leader]).decide("rollback", { ...fields, hold: true });
  const noTarget = { outcome: "refused", cause: "no-target", causeWord: "no-target" } as const;
  return proposals.map((proposal: Proposal): AnyAnswer => {
    if (proposal === leader) return isRefusal ? leader : { ...leader, ...noTarget };
    // What the others would have done alone does not count.
    return hasPosition(proposal) ? { ...proposal, outcome: "done", causeWord: undefined } : proposal;
  });
}
