import type { Facts } from "../protocol/reply.ts";

/** The headline of a rollback that went back, went forward, or found its target live. */
export function describeRollback({ outcome, release, previous = "", undone, generation, request }: Facts): string {
  if (outcome === "already-live") {
    return request.expect === "current"
      ? `${release} was live already. The site did not change.`
      : `This rollback was done already. The site did not change and serves ${release}.`;
  }
  const fate = undone.includes(previous) ? "" : ", which does not count as rolled back";
  return `${release} is live again, in place of ${previous}${fate}. Pipelines up to ${generation} stay shut out.`;
}
