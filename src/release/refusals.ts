import { getSystemErrorMap } from "node:util";
import { invalid } from "../base/outcome.ts";
import { errorText, quote } from "../base/text.ts";
import { byDirectory, globsForMany } from "./advice.ts";
import { flagsFor, flagsWith } from "./globs.ts";

/** For each thing that a build may not hold: what it is, and the cure, given the flags that would leave it out. */
const problems = {
  private: {
    what: "what looks private",
    cure: (exclude: string): string =>
      `Leave it out with ${exclude}\nTo publish it on purpose, put --allow for --exclude.`,
  },
  "private-and-shared": {
    what: "what looks private, at a shared path",
    cure: (exclude: string): string => `The release uses the server's copy, so leave the build's out with ${exclude}`,
  },
  "link-by-outside": {
    what: "links into itself by a path that the server will not have. These are the relative targets that they need",
    cure: (): string => "Make each again with ln -sfn TARGET LINK, or have the tool that made it write relative links.",
  },
  "link-to-outside": {
    what: "links that lead outside it",
    cure: (exclude: string): string =>
      `Replace them with copies (cp -rL), use --shared for what lives on the server, or leave them out with ${exclude}`,
  },
  "link-to-nothing": {
    what: "links that are absolute or roundabout, and lead to nothing here",
    cure: (exclude: string): string =>
      `Make them relative links inside the build, use --shared for what lives on the server, or leave them out with ${exclude}`,
  },
  reserved: {
    what: "a name that pawl keeps for what it tells the web server",
    cure: (exclude: string): string => `pawl makes it anew for each release, so leave it out with ${exclude}`,
  },
  special: {
    what: "a device, pipe or socket",
    cure: (exclude: string): string => `Remove it, or leave it out with ${exclude}`,
  },
  "not-utf8": {
    what: "a name, or a link's target, that is not valid UTF-8",
    cure: (exclude: string): string => `Rename it, or leave it out with ${exclude}`,
  },
} as const;

export type Problem = keyof typeof problems;

interface Refusal {
  path: string;
  target: string | undefined;
}

const maxShown: number = 30;

/** Gathers all that is wrong with a build, so that one run names it all. */
export class Refusals {
  private readonly found: Map<Problem, Refusal[]> = new Map();

  add(problem: Problem, path: string, target?: string): void {
    const refusals = this.found.get(problem) ?? [];
    refusals.push({ path, target });
    this.found.set(problem, refusals);
  }

  privatePaths(): Set<string> {
    const refusals = [...(this.found.get("private") ?? []), ...(this.found.get("private-and-shared") ?? [])];
    return new Set(refusals.map(({ path }: Refusal): string => path));
  }

  throwIfAny(): void {
    if (this.found.size === 0) return;
    throw invalid(Array.from(this.found, ([problem, refusals]): string => describe(problem, refusals)).join("\n"));
  }
}

function describe(problem: Problem, refusals: readonly Refusal[]): string {
  const { what, cure } = problems[problem];
  const paths = refusals.map(({ path }: Refusal): string => path);
  const isFew = refusals.length <= maxShown;
  // A link's row has its target, which the cure needs.
  const rows = isFew || refusals[0]?.target ? refusals.map(describeRefusal) : describeDirectories(paths);
  const shown = rows.length > maxShown ? [...rows.slice(0, maxShown), `and ${rows.length - maxShown} more`] : rows;
  const exclude = isFew ? flagsFor("--exclude", paths) : flagsWith("--exclude", globsForMany(paths));
  return `The build holds ${what}:\n  ${shown.join("\n  ")}\n${cure(exclude)}`;
}

function describeRefusal({ path, target }: Refusal): string {
  return quote(path) + (target ? ` -> ${quote(target)}` : "");
}

function describeDirectories(paths: readonly string[]): string[] {
  return Array.from(byDirectory(paths), ([directory, [first = "", ...others]]): string =>
    others.length > 0 ? `${quote(first)}, and ${others.length} more in ${quote(`${directory}/`)}` : quote(first),
  );
}

export function changed(path: string, how: string = "changed"): Error {
  return invalid(
    `The build's ${quote(path)} ${how} while pawl was reading the build.\n` +
      "The site did not change. Let whatever writes there finish first.",
  );
}

/** For a path that the build's listing had, and that could not be opened. */
export function unreadable(path: string, error: unknown): Error {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR") return changed(path, "was removed");
  const orExclude = path === "." ? "." : `, or leave it out with ${flagsFor("--exclude", [path])}`;
  const cure = code === "EACCES" ? `Let the user who runs pawl read it${orExclude}` : "Mend that, and try again.";
  return invalid(`The build's ${quote(path)} cannot be read: ${reasonOf(error)}.\n${cure}`);
}

/** The system's words for an error, without Node's code and call. */
export function reasonOf(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? errorText(error);
}
