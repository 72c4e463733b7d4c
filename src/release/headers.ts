import { posix } from "node:path";
import { lookupIn } from "./lookup.ts";
import type { Tree } from "./walk.ts";

/** A header in `_headers`, with the path that it stands under. */
export interface Header {
  path: string;
  name: string;
  /** Undefined for "! Name", which takes the header away. */
  value: string | undefined;
}

/** The headers in the web root's `_headers`, in order. Lines that cannot be read are left out. */
export function readHeaders(build: Tree, webRoot: string = "."): Header[] {
  const text = lookupIn(build).text(posix.join(webRoot, "_headers")) ?? "";
  const headers: Header[] = [];
  let path: string | undefined;
  for (const line of text.split(/\r\n?|\n/).map((each: string): string => each.trim())) {
    const [, removed, name = removed, value] = /^(?:!\s*([\w-]+)|([\w-]+)\s*:\s*(.*))$/.exec(line) ?? [];
    if (/^(\/|https?:\/\/)/i.test(line)) path = line;
    else if (path !== undefined && name !== undefined) headers.push({ path, name, value });
  }
  return headers;
}
