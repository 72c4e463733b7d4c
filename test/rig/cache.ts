import { hash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";

/** What takes long to make is kept here between runs. Delete this directory to renew it all. */
export const cache = "/var/cache/pawl-test";

const unlessBuilt = `set -e
if [ -d "$DESTINATION" ]; then exit; fi
rm -rf --one-file-system "$DESTINATION.part"
unshare --mount "$@" "$DESTINATION.part"
mv -T "$DESTINATION.part" "$DESTINATION"`;

/**
 * The directory that `command` makes when given its path as a last argument. It is made once for each `recipe`, also
 * when several test files ask at once. The path is a temporary one, and $DESTINATION is the final one.
 */
export async function cached(name, recipe, command) {
  const dir = join(cache, `${name}-${hash("sha256", String(recipe)).slice(0, 8)}`);
  if (existsSync(dir)) return dir;
  mkdirSync(cache, { recursive: true });
  await execa("flock", [`${dir}.lock`, "sh", "-c", unlessBuilt, "sh", ...command], { env: { DESTINATION: dir } });
  return dir;
}

/** The directory of a Debian suite, as mmdebstrap makes it with the options of `recipe` and this machine's mirror. */
export async function debianTree(suite, recipe) {
  const settings = ["http", "https", "Check-Valid-Until", "Check-Date"].map((name) => `Acquire::${name}`);
  const { stdout } = await execa("apt-config", ["dump", "--no-empty", ...settings], { lines: true });
  return cached(suite, recipe, ["mmdebstrap", ...recipe, ...stdout.map((line) => `--aptopt=${line}`), suite]);
}
