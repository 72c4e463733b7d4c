// Globs to advise for more paths than a message can list.
import { posix } from "node:path";
import { globFor } from "./globs.ts";

/** A flag takes 200 values of 4,000 characters, and the user may have some of their own. */
const [maxDirectories, maxGlobLength] = [100, 3900] as const;

/** No site runs on what a dependency keeps for its own tests. */
const testDirectory: RegExp =
  /^(.*\/)?(node_modules|vendor)\/[^/]+\/([^/]+\/)*?_*(tests?|spec|fixtures|examples?)_*(?=\/)/is;

/** The paths by their directory, with all below a dependency's tests as one. */
export function byDirectory(paths: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const directory = testDirectory.exec(path)?.[0] ?? posix.dirname(path);
    const group = groups.get(directory) ?? [];
    group.push(path);
    groups.set(directory, group);
  }
  return groups;
}

/** They match all of the paths, and nothing else but a dependency's tests: a directory may hold what the site needs. */
export function globsForMany(paths: readonly string[]): string[] {
  const groups = [...byDirectory(paths)].map(([directory, inside]): [string, string[]] =>
    testDirectory.test(`${directory}/`) ? [".", [directory]] : [directory, inside],
  );
  if (groups.length <= maxDirectories) return groups.flatMap(([directory, inside]) => inBraces(directory, inside));
  const all = groups.flatMap(([, inside]): string[] => inside);
  return inBraces(".", all);
}

function inBraces(directory: string, paths: readonly string[]): string[] {
  const start = directory === "." ? "/" : `${globFor(directory)}/`;
  const choices: string[][] = [];
  let length = Infinity;
  for (const path of paths) {
    // In braces, a comma parts two choices, and two dots make a range.
    const choice = globFor(posix.relative(directory, path))
      .slice(1)
      .replace(/\.(?=\.)/g, "[.]");
    if (length + choice.length > maxGlobLength) {
      choices.push([]);
      length = start.length;
    }
    choices.at(-1)?.push(choice);
    length += choice.length + 1;
  }
  return choices.map((some): string => start + (some.length > 1 ? `{${some.join(",")}}` : some.join()));
}
