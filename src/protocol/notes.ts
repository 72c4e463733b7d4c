import { posix } from "node:path";
import type { Log } from "../base/log.ts";
import { quote, shellWord } from "../base/text.ts";
import { flagsFor, sharedFlag } from "../release/globs.ts";

type Note = [level: "info" | "warn", sentence: (subject: string) => string];

/** What the server reports as it happens, whatever the outcome. A test holds the list to the script. */
export const notes: Record<string, Note> = {
  seeded: ["info", (path) => `The shared directory ${quote(path)} was missing, and starts as a copy of the build's.`],
  "left-out": ["info", (path) => `The build's ${quote(path)} is left out: the shared directory takes its place.`],
  "shared-lost": [
    "warn",
    (path) =>
      `The live release links to the shared path ${quote(path)}, which was missing and has been made anew.\nIf it was moved by mistake, put back what it held.`,
  ],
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
  earlier: [
    "warn",
    (path) =>
      `The links in ${quote(path)} could not be set, so a tab that is open may miss its scripts. The switch went ahead.\nIf a file or directory of yours is in their way, move it. Otherwise make room on the disk, or chown that directory to this user.`,
  ],
  withdrawn: [
    "info",
    (release) =>
      `${release} is withdrawn from open tabs, since it holds a script, style, font or wasm file that --exclude names. A rollback to it would serve that file again.`,
  ],
  "not-withdrawn": [
    "warn",
    (release) =>
      `${release} is live already, and was not published with this --exclude, so nothing was withdrawn from open tabs.\nThat takes a new pipeline.`,
  ],
  unsearched: [
    "warn",
    (release) => `${release} is withdrawn from open tabs, since it could not be searched for what --exclude names.`,
  ],
  unmarked: [
    "warn",
    (release) =>
      `That ${release} is withdrawn could not be written down, so a later switch may undo it.\nMake room on the disk, and publish again with the same --exclude.`,
  ],
  sqlite: ["warn", describeStuckDatabase],
  recovered: ["warn", (name) => `The preview ${name} was not settled, and has been recovered. Its history says how.`],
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

/** For a shared SQLite file. The link that the command leaves keeps older releases working, since SQLite follows it. */
export function describeStuckDatabase(path: string): string {
  const { dir, name, base } = posix.parse(path);
  const directory = posix.join(dir, `${name}-db`);
  const [from, into, to] = [path, directory, `${directory}/${base}`].map((each) => shellWord(`shared/${each}`));
  return [
    `The shared path ${quote(path)} is an SQLite database in a directory that the root's group cannot write to. SQLite needs to make its journal beside it, so a site that runs in that group cannot change it.`,
    "Share its directory instead. Stop the site's writes, and run this in the root:",
    `  mkdir -m 2775 ${into} && chgrp --reference=. ${into} && mv ${from} ${to} && ln -sr ${to} ${from} && chgrp --reference=. ${to} && chmod g+rw ${to}`,
    `Then pass ${sharedFlag(`${directory}/`)} in its place, with ${flagsFor("--allow", [path])}, and have the site open ${quote(`${directory}/${base}`)}.`,
  ].join("\n");
}

/** A note is its kind, a space and its subject. */
export function logNote(log: Log, note: string): void {
  const [, kind = "", subject = ""] = /^(\S+) (.*)$/s.exec(note) ?? [];
  const [level, sentence] = (Object.hasOwn(notes, kind) && notes[kind]) || [];
  if (level && sentence) log[level](sentence(subject), { event: kind, subject });
}
