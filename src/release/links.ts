import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { posix } from "node:path";
import type { Problem } from "./refusals.ts";

export interface LinkReading {
  /** The target to publish. With a problem it is the one written, or for "link-by-outside" the one that would do. */
  target: string;
  problem?: Problem;
}

/** Reads the link at `path` in the build, whose real path is `directory`. */
export function readLink(directory: string, path: string): LinkReading {
  const written = readlinkSync(`${directory}/${path}`);
  if (written.includes("\uFFFD")) return { target: written, problem: "not-utf8" };
  const parent = posix.dirname(path);
  const staysInside = (target: string): boolean => !/^\.\.(\/|$)/.test(posix.join(parent, target));
  const isAbsolute = written.startsWith("/");
  // The server takes ".." only at the start, so a target with one further on is given in its direct form.
  const isRoundabout = /(^|\/)\.\.(\/|$)/.test(written.replace(/^(\.\.?(\/|$))+/, ""));
  if (!isAbsolute && !isRoundabout && staysInside(written)) return { target: written };

  const from = posix.join(directory, parent);
  const end = isAbsolute ? written : `${from}/${written}`;
  const exists = existsSync(end);
  const direct = posix.relative(from, exists ? realpathSync.native(end) : end) || ".";
  if (!staysInside(direct)) return { target: written, problem: exists ? "link-to-outside" : "link-to-nothing" };
  if (isAbsolute || !isRoundabout) return { target: direct, problem: "link-by-outside" };
  return exists ? { target: direct } : { target: written, problem: "link-to-nothing" };
}
