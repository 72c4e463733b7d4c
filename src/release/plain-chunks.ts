import { posix } from "node:path";
import { chunk, possibleChunk } from "../base/serving.ts";
import { unserved } from "./hints/paths.ts";
import { isWithin } from "./layout.ts";
import { Reader } from "./read.ts";
import type { File, Tree } from "./walk.ts";

const sure: RegExp = new RegExp(chunk);
const possible: RegExp = new RegExp(possibleChunk);
const mentioned: RegExp = new RegExp(possibleChunk.replace(/\$$/, "\\b"), "g");
const maxLoaderBytes: number = 50e6;

/** The chunks whose hash could be a word. Each is known by a hashed script or style beside it, which names it. */
export function findPlainChunks(build: Tree, webRoot: string): string[] {
  const isServed = ({ path }: File): boolean => isWithin(path, webRoot) && !unserved.test(path);
  const isSure = ({ path }: File): boolean => sure.test(`/${path}`);
  const candidates = build.files.filter(
    (file: File): boolean => possible.test(file.path) && isServed(file) && !isSure(file),
  );
  if (candidates.length === 0) return [];

  const directories = new Set(candidates.map(({ path }: File): string => posix.dirname(path)));
  const loaders = build.files.filter(
    (file: File): boolean =>
      /(js|css)$/.test(file.path) &&
      file.size < maxLoaderBytes &&
      directories.has(posix.dirname(file.path)) &&
      isSure(file),
  );
  const reader = new Reader(build);
  const endingsIn = (path: string, text: string): string[] =>
    Array.from(text.matchAll(mentioned), ([ending]): string => `${posix.dirname(path)}/${ending}`);
  const named = new Set(
    loaders.flatMap((file: File): string[] => endingsIn(file.path, reader.whole(file).toString("latin1"))),
  );
  const paths = candidates.map(({ path }: File): string => path);
  return paths.filter((path: string): boolean => named.has(endingsIn(path, path).at(-1) ?? ""));
}
