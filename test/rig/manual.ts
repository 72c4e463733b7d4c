import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The code blocks under one heading of a page, such as docs/server.md. */
export function blocks(page, heading) {
  const section = readFileSync(join(import.meta.dirname, "../..", page), "utf8")
    .split(/^## /m)
    .find((part) => part.startsWith(heading));
  return Array.from(section.matchAll(/^```\w*\n(.*?)^```/gms), ([, code]) => code);
}
