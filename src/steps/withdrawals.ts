// A server that missed a publish with --exclude must not go on serving the excluded files to open tabs.
import type { Answer } from "../protocol/fleet.ts";
import { comparePositions, hasPublished, isSameRelease } from "../protocol/position.ts";

type Held = Answer<"publish">;

/** The releases that this server is to withdraw as it switches: those that another has withdrawn, or may have. */
export function missedWithdrawals(own: Held, all: readonly Held[]): string[] {
  const others = all.filter((other: Held): boolean => other !== own && hasPublished(other));
  const ahead = others.filter((other: Held): boolean => comparePositions(other, own) > 0);
  const isInDoubt = (release: string): boolean =>
    others.some((other: Held): boolean => isAmong(other.withdrawn, release) || hasRetired(other, release)) ||
    (ahead.length > 0 && !ahead.some((other: Held): boolean => isAmong(keptBy(other), release)));
  return keptBy(own).filter(
    (release: string): boolean => release !== own.release && !own.withdrawn.includes(release) && isInDoubt(release),
  );
}

/** The releases that have been live on a server, and are still there. */
function keptBy({ live, past, gone }: Held): string[] {
  return [...(live ? [live] : []), ...past].filter((release: string): boolean => !gone.includes(release));
}

/** A retired release leaves no mark. A name that is gone also stands for those removed before it. */
function hasRetired(answer: Held, release: string): boolean {
  const number = Number.parseInt(release, 10);
  return !isAmong(keptBy(answer), release) && answer.gone.some((gone): boolean => Number.parseInt(gone, 10) >= number);
}

function isAmong(releases: readonly string[], release: string): boolean {
  return releases.some((each: string): boolean => isSameRelease(each, release));
}
