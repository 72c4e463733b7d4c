import { listSome } from "../../base/text.ts";
import { parseHints } from "../../release/hints.ts";
import type { Expected, Holds } from "../finding.ts";
import { fileBelow, fileOf } from "../site.ts";
import type { Asset } from "./list.ts";

/** The assets that only ROOT/earlier has. The server is asked about those alone that the upload found lacking. */
export async function findBorrowed(assets: Asset[], { hints }: Expected, base: URL, holds: Holds): Promise<Asset[]> {
  const { lacking = [] } = parseHints(hints);
  const look = async (asset: Asset): Promise<Asset | []> => {
    const file = fileBelow(asset.url, base);
    if (file === undefined || !(lacking.includes(file) || lacking.includes(fileOf(asset.url.pathname)))) return [];
    return (await holds(file, "earlier")) ? asset : [];
  };
  return (await Promise.all(assets.map(look))).flat();
}

export function describeBorrowed(assets: readonly Asset[]): string {
  const paths = listSome(assets.map(({ url }: Asset): string => url.pathname));
  return `The page needs what this release lacks: ${paths}. It works today only because the root's earlier/ still serves that, and will break within four publishes. Put it into the build, and check any --exclude.`;
}
