// A load balancer sends a visitor to any server, so a file must have one mtime, and so one ETag, on all.
import type { File, Tree } from "../release/walk.ts";
import { arrivingFiles, type Offer, planTransfer } from "./plan.ts";
import type { Tar } from "./tar.ts";

/** Each path's mtime, in seconds. */
export type Times = ReadonlyMap<string, number>;

/** Reads NUL-ended records of "SECONDS PATH". */
export function parseTimes(listing: Buffer | undefined): Times {
  const records = listing?.toString().matchAll(/(?<=^|\0)(\d+) ([^\0]+)/g) ?? [];
  return new Map(Array.from(records, ([, seconds, path = ""]): [string, number] => [path, Number(seconds)]));
}

/** The files of a build that keep a time: those whose newest version on any server is the build's. */
export function keptTimes(tree: Tree, offers: readonly Offer[]): Times {
  const same = new Map<string, number>();
  const different = new Map<string, number>();
  for (const offer of offers) {
    const lacking = new Set(arrivingFiles(planTransfer(tree, offer)));
    for (const file of tree.files) {
      const time = offer.times?.get(file.path);
      const newest = lacking.has(file) ? different : same;
      if (time !== undefined) newest.set(file.path, Math.max(time, newest.get(file.path) ?? 0));
    }
  }
  return new Map([...same].filter(([path, time]): boolean => time > (different.get(path) ?? -1)));
}

/** For the plan: a list of the arriving files for each time that is kept. The rest get the upload's. */
export function* datedLists(files: readonly File[], kept: Times, tar: Tar): Generator<Buffer> {
  const lists = new Map<number, string>();
  for (const { path } of files) {
    const time = kept.get(path);
    if (time !== undefined) lists.set(time, `${lists.get(time) ?? ""}./${path}\0`);
  }
  for (const [time, list] of lists) yield* tar.member(`${time}.dated`, Buffer.from(list));
}
