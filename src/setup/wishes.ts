import type { Site } from "../check/site.ts";
import type { ConnectionOptions } from "../protocol/server.ts";

/** What the user asked setup for. */
export interface Wishes {
  targets: readonly string[];
  admin: string;
  /** For previews, that of a preview which does not exist. */
  site: Site;
  /** As the component's input takes it: with no password, and for previews with $PAWL_PREVIEW. */
  url: string;
  checkPath: string | undefined;
  previews: boolean;
  gitlab: string | undefined;
  token: string | undefined;
  project: string | undefined;
  stream: string | undefined;
  generation: number | undefined;
  adopt: string | undefined;
  dryRun: boolean;
  connection: ConnectionOptions;
}

export function environmentOf({ stream }: Wishes): string {
  return stream ?? "production";
}

/** The environments whose jobs get the two variables. */
export function scopeOf(wishes: Wishes): string {
  return wishes.previews ? "review/*" : environmentOf(wishes);
}
