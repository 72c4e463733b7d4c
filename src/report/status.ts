import { lines, listSome, quote } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import { type Entry, linesOf, parseEntry, parseHistory, recordsPerOperation } from "../protocol/journal.ts";
import type { Facts, Reply } from "../protocol/reply.ts";
import { parseStoredPassport } from "../release/passport.ts";
import { describeLeftovers } from "./findings.ts";
import { historyTable, type ListedRelease, releaseTable, summarise } from "./listings.ts";
import { describeBinding } from "./phrases.ts";
import { describeExpired } from "./previews.ts";
import { type Result, resultOf } from "./result.ts";
import { describeUnsettled } from "./unsettled.ts";

const decisionsShown: number = 10;

/** How many of the journal's lines hold the decisions that are shown, with room for some that are torn. */
export const statusJournalLines: number = 2 * decisionsShown * recordsPerOperation;

/** `isOneTarget` is false if other servers would each roll back to something else. */
export function describeStatus(reply: Reply<"status">, job: Job, isOneTarget: boolean): Result {
  const switches = linesOf(reply.switches).flatMap((line: string): Entry | [] => parseEntry(line) ?? []);
  const releases = listReleases(reply, switches);
  const tail = linesOf(reply.journal);
  const { operations } = parseHistory(tail, tail.length === statusJournalLines, decisionsShown);
  const [before] = reply.past;
  const compareUrl = compareUrlOf(reply, findOrigin(before, releases, switches));
  const message = lines(
    reply.state === "settled" ? describeSettled(reply, isOneTarget) : describeUnsettled(reply, job),
    describeExpired(reply),
    reply.unrecorded.length > 0 &&
      `The records of ${listSome(reply.unrecorded)} are lost, so a rollback there needs --allow-damaged, and retention leaves that to you.`,
    compareUrl && `The commits between ${before} and ${reply.live}: ${compareUrl}`,
    ...describeLeftovers(reply, reply.root),
  );
  const { project, stream, freeze, approved, rollback_target, choice: choices, rescued_bytes } = reply;
  const root = { project, stream, frozen: freeze !== undefined, approved, rollback_target, choices, rescued_bytes };
  return {
    ...resultOf(reply, message),
    extra: { ...root, releases, decisions: operations.map(summarise), compare_url: compareUrl },
    listing: lines(releaseTable(releases), operations.length > 0 && historyTable(operations)),
  };
}

/** For several servers whose own rollback targets differ. */
export function withoutTarget(result: Result, { live, request }: Facts): Result {
  const preview = request.preview ? ` --preview ${request.preview}` : "";
  const advice = `The servers have different pasts. To see where a rollback would take them, run pawl rollback${preview} --expect ${live} --reason "…" --dry-run.`;
  return {
    ...result,
    message: lines(result.message, live && advice),
    extra: { ...result.extra, rollback_target: undefined },
  };
}

function listReleases(reply: Reply<"status">, switches: readonly Entry[]): ListedRelease[] {
  const wentLive = new Map(switches.filter(madeLive).map((entry): [unknown, Entry] => [entry.release, entry]));
  const releases = reply.releases.map((listed: string): ListedRelease => {
    const [release = "", life = "", passport = ""] = listed.split("\n");
    const role = roleOf(release, life, reply) ?? (passport ? "staged" : "other");
    const { time, who } = wentLive.get(release) ?? {};
    return { ...parseStoredPassport(passport), release, role, went_live_at: time, went_live_by: who };
  });
  return releases.sort((a, b): number => (b.pipeline_id ?? 0) - (a.pipeline_id ?? 0));
}

/** Undefined for a release that has never been live. `life` is its own record, which outlasts the journal. */
function roleOf(release: string, life: string, { live, recorded_live, past, undone }: Facts): string | undefined {
  if (release === live) return "live";
  if (undone.includes(release)) return "rolled-back";
  const wasLive = release === recorded_live || past.includes(release) || life === "live" || life === "undone";
  return wasLive ? "previous" : undefined;
}

/** A recovery that found the link in place counts only if the journal had another release live until then. */
function madeLive({ previous, release }: Entry, index: number, switches: readonly Entry[]): boolean {
  return previous !== release || (switches[index - 1]?.release ?? release) !== release;
}

type Origin = Pick<ListedRelease, "commit" | "pipeline_id" | "project">;

/** The journal still knows the commit of a release that has been retired. */
function findOrigin(
  name: string | undefined,
  releases: readonly ListedRelease[],
  switches: readonly Entry[],
): Origin | undefined {
  return [...releases, ...switches].find(({ release, commit }): boolean => release === name && commit !== undefined);
}

/** GitLab lists only the commits that the second has and the first lacks, so the older pipeline's comes first. */
function compareUrlOf({ passport: live }: Facts, before: Origin | undefined): string | undefined {
  const projectUrl = /^(https?:.+?)(?:\/-)?\/pipelines\/\d+$/.exec(live?.pipeline_url ?? "")?.[1];
  if (!projectUrl || !live?.commit || !before?.commit) return undefined;
  if (before.commit === live.commit || (before.project ?? live.project) !== live.project) return undefined;
  const commits = [before.commit, live.commit].map(encodeURIComponent);
  if ((before.pipeline_id ?? 0) > live.pipeline_id) commits.reverse();
  return `${projectUrl}/-/compare/${commits.join("...")}`;
}

function describeSettled(reply: Facts, isOneTarget: boolean): string {
  const { generation = 0, live, freeze, approved, rollback_target: target } = reply;
  return lines(
    `The root is settled at generation ${generation}, and ${live ?? "no release"} is live.`,
    `It belongs to ${describeBinding(reply)}.`,
    freeze !== undefined &&
      `It is frozen: ${quote(freeze)}. ${approved ? `Pipeline ${approved}` : "No pipeline"} is approved.`,
    freeze === undefined && approved !== undefined && approved > generation && `Pipeline ${approved} is approved.`,
    isOneTarget && target && `A rollback would return to ${target}.`,
  );
}
