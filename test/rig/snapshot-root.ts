import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./pawl.ts";

/** Gives a function that puts the root back as it is now. */
export function snapshot(site) {
  const copy = join(scratch(), "root");
  if (existsSync(site.root)) execFileSync("cp", ["-a", site.root, copy]);
  return () => execFileSync("sh", ["-c", 'rm -rf "$1" && { [ ! -e "$0" ] || cp -a "$0" "$1"; }', copy, site.root]);
}
