import type { Log } from "../base/log.ts";
import { quote } from "../base/text.ts";

type Note = [level: "info" | "warn", sentence: (subject: string) => string];

/** What the server reports as it happens, whatever the outcome. A test holds the list to the script. */
export const notes: Record<string, Note> = {
  seeded: ["info", (path) => `The shared directory ${quote(path)} was missing, and starts as a copy of the build's.`],
  "left-out": ["info", (path) => `The build's ${quote(path)} is left out: the shared directory takes its place.`],
  group: [
    "warn",
    (path) =>
      `${quote(path)} could not be given the root's group, so the web server may not be able to write there.\nOn the server, add this user to the group that owns the root.`,
  ],
  pruned: ["warn", (release) => `Space is short, so ${release} was removed before the upload, by --keep-releases.`],
  evicted: [
    "warn",
    (release) => `Space is short, so the staged release ${release} was removed. To publish it, stage it again.`,
  ],
  rescued: [
    "warn",
    (place) => `A retired release held files that were written on the server. They were moved to ${quote(place)}.`,
  ],
  unrescued: [
    "warn",
    (release) =>
      `${release} holds files that were written on the server, and this user cannot move them to the root's "rescued". They stay in releases/.\nchown -R them and "rescued" to this user, or make room there, and the next publish moves them.`,
  ],
  tended: ["warn", (name) => `The preview ${name} was not settled, and has been recovered. Its history says how.`],
  expired: ["info", (name) => `The preview ${name} has outlived its --keep-days, and was removed.`],
  "clock-behind": [
    "warn",
    () => "This server's clock is far behind another's, so its files get other times, and other ETags. Set its clock.",
  ],
  "shared-inodes": [
    "warn",
    (release) =>
      `${release} could not be given files of its own, for want of room or because another user owns its directories. It shares them with other releases, so a hook that edits one in place edits theirs too.`,
  ],
};

/** A note is its kind, a space and its subject. */
export function logNote(log: Log, note: string): void {
  const [, kind = "", subject = ""] = /^(\S+) (.*)$/s.exec(note) ?? [];
  const [level, sentence] = (Object.hasOwn(notes, kind) && notes[kind]) || [];
  if (level && sentence) log[level](sentence(subject), { event: kind, subject });
}
