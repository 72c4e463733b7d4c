// Sentences on what was written into a release, and on what retention has left.
import prettyBytes from "pretty-bytes";
import { lines, listSome, quote } from "../base/text.ts";
import type { Facts, Inspection, Leftovers } from "../protocol/reply.ts";

/** A line for each kind of difference from what was published. */
export function describeInspection(found: Inspection): string {
  return lines(
    describePaths("Altered or missing", found.altered, found.altered_count),
    describePaths("Strays, which were not published", found.strays, found.stray_count),
    describePaths("Changed modes", found.modes, found.mode_count),
  );
}

export function describeLostRecords({ release }: Facts): string {
  return `${release} cannot be checked: its passport or its manifest, in the root's .pawl/meta, is missing, unreadable or damaged.`;
}

/** The warning about the release that a publish has replaced, if there is one to give. */
export function describeReplaced(release: string, found: Inspection): string | undefined {
  if (!found.altered_count && !found.stray_count) return undefined;
  return lines(
    `Something on the server wrote into ${release}, and the new release does not have those changes.`,
    describeInspection({ ...found, mode_count: 0 }),
    Boolean(found.altered_count) && "While published files are altered, a rollback to it is refused.",
    "They are rescued when it is retired. Name what must last, such as uploads, with --shared, and a cache with --writable.",
  );
}

/** A message for each kind of leftover. */
export function describeLeftovers(left: Leftovers, root: string = ""): string[] {
  const inRoot = (path: string): string => `${root}/${path}`;
  const mounts = left.mounted.map(unescapeMountPoint);
  return [
    left.rescued_bytes !== undefined &&
      `${quote(inRoot("rescued"))} holds ${prettyBytes(left.rescued_bytes)} from retired releases. pawl never deletes there: move or delete it yourself.`,
    mounts.length > 0 &&
      `A release is not removed while something is mounted in it: ${listSome(mounts)}.\nUnmount that, and name the path with --shared.`,
    left.stuck.length > 0 &&
      `Retired releases have directories of another user, which this one cannot empty: ${listSome(left.stuck.map(inRoot), left.stuck_count)}.\nAs root, chown -R them to this user, and the next publish removes them. To prevent it, run the app as this user, or have it make its directories group-writable (mode 0775, with umask 002).`,
  ].filter((message): message is string => message !== false);
}

function describePaths(label: string, paths: readonly string[], count: number = 0): string | false {
  const names = paths.map((path: string): string => path.replace(/^\.\//, ""));
  return count > 0 && `  ${label}: ${listSome(names, count)}.`;
}

/** The kernel writes a space, a tab, a newline and a backslash in octal. */
function unescapeMountPoint(point: string): string {
  return point.replace(/\\([0-7]{3})/g, (_: string, code: string): string =>
    String.fromCharCode(Number.parseInt(code, 8)),
  );
}
