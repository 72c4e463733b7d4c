import { table } from "../base/text.ts";
import type { Entry, Operation } from "../protocol/journal.ts";
import type { Changes } from "../release/changes.ts";
import type { Passport } from "../release/passport.ts";

export interface ListedRelease extends Partial<Passport> {
  release: string;
  role: string;
  /** When it last went live, and by whom, if the journal says. */
  went_live_at?: string;
  went_live_by?: string;
}

export function releaseTable(releases: readonly ListedRelease[]): string {
  const rows = releases.map(({ release, role, commit, ref, went_live_at, went_live_by }): string[] => [
    release,
    role,
    commit?.slice(0, 8) ?? "",
    ref ?? "",
    went_live_at ?? "",
    personOf(went_live_by),
  ]);
  return rows.length > 0 ? table([["RELEASE", "ROLE", "COMMIT", "REF", "WENT LIVE", "BY"], ...rows]) : "";
}

export function historyTable(operations: readonly Operation[]): string {
  const rows = operations
    .map(summarise)
    .map((entry: Entry): string[] => [
      entry.time,
      entry.mode ? `${entry.command} --${entry.mode}` : entry.command,
      entry.release ?? String(entry.pipeline_id ?? ""),
      (entry.outcome ?? (entry.event === "intent" ? "interrupted" : "")) + (entry.cause ? ` (${entry.cause})` : ""),
      String(entry.after?.generation ?? ""),
      entry.check ?? "",
      personOf(entry.who),
      entry.reason ?? entry.problem ?? "",
    ]);
  return table([["TIME", "COMMAND", "RELEASE", "OUTCOME", "GENERATION", "CHECK", "WHO", "REASON"], ...rows]);
}

/** The journal's `who` without the job's URL. */
function personOf(who: string = ""): string {
  return who.split(" in ")[0] ?? "";
}

/** An operation's intent, result and check, taken together. */
export function summarise(operation: Operation): Entry {
  const isCheck = ({ event }: Entry): boolean => event === "check";
  const decision = operation.findLast((entry: Entry): boolean => !isCheck(entry)) ?? operation[0];
  const checked = operation.findLast(isCheck);
  return checked ? { ...decision, check: checked.check, problem: checked.problem } : decision;
}

export function changeTable(changes: Changes): string {
  return table(
    Object.entries(changes).flatMap(([kind, paths]): string[][] => paths.map((path: string): string[] => [kind, path])),
  );
}
