import { type Answer, followUp } from "../protocol/fleet.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import type { Upload } from "../protocol/server.ts";
import { type AssetOptions, assetMatcher } from "../release/globs.ts";
import type { Tree } from "../release/walk.ts";

/** A live release, and the NUL-ended ./paths of its files that could be kept. */
interface Keepable {
  live?: string;
  keepable?: Buffer;
}

/** The assets to keep: a field for the request, and the list that follows it. */
export interface Assets {
  fields: { assets_from?: string };
  list: Upload;
}

const maxAttempts: number = 4;

export function pickAssets({ live, keepable }: Keepable, options: AssetOptions, build?: Tree): Assets {
  if (!keepable) return { fields: {}, list: sendList(undefined) };
  const isAsset = assetMatcher(options);
  const built = new Set(build?.files.map(({ path }): string => path));
  // As Latin-1, a name that is not UTF-8 goes back as it came.
  const picked = keepable
    .toString("latin1")
    .split("\0")
    .filter((name: string): boolean => {
      const path = Buffer.from(name.slice(2), "latin1").toString();
      return path !== "" && isAsset(path) && !built.has(path);
    });
  const list = Buffer.from(picked.map((name: string): string => `${name}\0`).join(""), "latin1");
  return { fields: { assets_from: live }, list: sendList(list) };
}

/** A release keeps the assets of the one that is live at its switch, so a publish may be sent back to pick those. */
export function renewAssets(
  answers: readonly Answer<"publish">[],
  fields: Decisions["publish"],
  options: AssetOptions,
): Promise<Answer<"publish">[]> {
  return followUp(answers, "publish", async (answer: Answer<"publish">): Promise<Reply<"publish">> => {
    let reply: Reply<"publish"> = answer;
    for (let attempt = 0; reply.cause === "assets-outdated" && attempt < maxAttempts; attempt++) {
      const assets = pickAssets(reply, options);
      reply = await answer.server.decide("publish", { ...fields, ...assets.fields }, assets.list);
    }
    return reply;
  });
}

async function* sendList(list: Buffer | undefined): Upload {
  if (list) yield* (await import("../transfer/compress.ts")).sendArchive([list], false, 1);
}
