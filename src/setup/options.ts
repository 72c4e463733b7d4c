import type { Site } from "../check/site.ts";
import type { ConnectionOptions } from "../protocol/server.ts";
import type { SiteAddress } from "../web/address.ts";
import type { Kind } from "../web/block.ts";

/** What the user asked setup for. */
export interface SetupOptions {
  targets: readonly string[];
  admin: string;
  /** For previews, that of a preview which does not exist. */
  site: Site;
  /** As the component's input takes it: with no password, and for previews with $PAWL_PREVIEW. */
  url: string;
  checkPath: string | undefined;
  previews: boolean;
  address: SiteAddress;
  /** Undefined to go on as the last run did, or else to install nothing. */
  serve: Kind | undefined;
  /** "." for the whole release. Undefined to keep that of the last run. */
  webRoot: string | undefined;
  /** Previews ask for no password. */
  isPublic: boolean;
  checkAuth: string | undefined;
  gitlab: string | undefined;
  token: string | undefined;
  project: string | undefined;
  stream: string | undefined;
  generation: number | undefined;
  adopt: string | undefined;
  dryRun: boolean;
  connection: ConnectionOptions;
}

export function environmentOf({ stream }: SetupOptions): string {
  return stream ?? "production";
}

/** The environments whose jobs get the two variables. */
export function scopeOf(options: SetupOptions): string {
  return options.previews ? "review/*" : environmentOf(options);
}
