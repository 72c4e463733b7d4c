// A web server sends a.js.gz for a.js, so what holds for a file holds for its precompressed copies.
import { lstatSync } from "node:fs";

const endings: readonly string[] = ["gz", "br", "zst"];

/** What a copy's name has after its file's, as a glob and as a pattern. */
export const copyGlob: string = `.{${endings.join(",")}}`;
export const copyEnding: string = String.raw`\.(?:${endings.join("|")})`;
const copyName: RegExp = new RegExp(`(?<=[^/])${copyEnding}$`);

export function copiesOf(path: string): string[] {
  return endings.map((ending: string): string => `${path}.${ending}`);
}

/** Widens a test of the build's paths to the copies of the files that pass it. An archive alone is no copy. */
export function withCopies(directory: string, passes: (path: string) => boolean): (path: string) => boolean {
  const isFile = (path: string): boolean =>
    lstatSync(`${directory}/${path}`, { throwIfNoEntry: false })?.isDirectory() === false;
  const test = (path: string): boolean => {
    if (passes(path)) return true;
    const plain = path.replace(copyName, "");
    return plain !== path && test(plain) && isFile(plain) && isFile(path);
  };
  return test;
}
