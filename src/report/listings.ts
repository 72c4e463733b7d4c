import { table } from "../base/text.ts";
import type { Entry } from "../protocol/journal.ts";
import type { Changes } from "../release/changes.ts";
import type { Passport } from "../release/passport.ts";

export interface ListedRelease extends Partial<Passport> {
  release: string;
  role: string;
}

export function releaseTable(releases: readonly ListedRelease[]): string {
  const rows = releases.map(({ release, role, commit, ref }): string[] => [
    release,
    role,
    commit?.slice(0, 8) ?? "",
    ref ?? "",
  ]);
  return rows.length > 0 ? table([["RELEASE", "ROLE", "COMMIT", "REF"], ...rows]) : "";
}

/** One row for each operation, with its intent, its result and its check taken together. */
export function historyTable(entries: readonly Entry[]): string {
  const operations = new Map<string, Entry>();
  for (const entry of entries) {
    const known = operations.get(entry.op);
    operations.set(
      entry.op,
      known && entry.event === "check" ? { ...known, check: entry.check, problem: entry.problem } : entry,
    );
  }
  const rows = Array.from(operations.values(), (entry: Entry): string[] => [
    entry.time,
    entry.mode ? `${entry.command} --${entry.mode}` : entry.command,
    entry.release ?? String(entry.pipeline_id ?? ""),
    (entry.outcome ?? (entry.event === "intent" ? "interrupted" : "")) + (entry.cause ? ` (${entry.cause})` : ""),
    String(entry.after?.generation ?? ""),
    entry.check ?? "",
    entry.who?.split(" in ")[0] ?? "",
    entry.reason ?? entry.problem ?? "",
  ]);
  return table([["TIME", "COMMAND", "RELEASE", "OUTCOME", "GENERATION", "CHECK", "WHO", "REASON"], ...rows]);
}

export function changeTable(changes: Changes): string {
  return table(
    Object.entries(changes).flatMap(([kind, paths]): string[][] => paths.map((path: string): string[] => [kind, path])),
  );
}
