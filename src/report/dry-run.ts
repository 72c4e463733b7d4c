import { lines } from "../base/text.ts";
import type { SwitchReply } from "../protocol/reply.ts";
import { compare } from "../release/changes.ts";
import { type ManifestRecord, parseManifest } from "../release/manifest.ts";
import { changeTable } from "./listings.ts";
import { type Result, resultOf } from "./result.ts";

/** The result of a dry run that the server would have admitted. `build` is for one that is not on the server. */
export function describeChanges(reply: SwitchReply, build?: Iterable<ManifestRecord>): Result {
  const { before = Buffer.alloc(0), after = Buffer.alloc(0) } = reply;
  const changes = compare(parseManifest(before), build ?? parseManifest(after));
  const { added, changed, removed } = changes;
  const message = `${reply.release} would be live: ${added.length} added, ${changed.length} changed, ${removed.length} removed.`;
  return { ...resultOf(reply, message), extra: { changes }, listing: changeTable(changes) };
}

export function markDryRun(result: Result): Result {
  const message = lines(result.message, "This was a dry run: nothing was written.");
  return { ...result, message, dry_run: true };
}
