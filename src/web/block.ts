// What a web server's block is made from, and what nginx's and Caddy's have in common.
import { hash } from "node:crypto";
import { posix } from "node:path";
import { invalid } from "../base/outcome.ts";
import { earlierReleases } from "../base/serving.ts";
import { quote } from "../base/text.ts";
import type { SiteAddress } from "./address.ts";

export const kinds = ["static", "php"] as const;

export type Kind = (typeof kinds)[number];

export interface Block {
  kind: Kind;
  address: SiteAddress;
  root: string;
  webRoot?: string | undefined;
  /** The directory of fullchain.pem and privkey.pem. Without one, nginx serves an https address over HTTP. */
  certificate?: string | undefined;
  /** What visitors must give, as a line of an htpasswd file. */
  login?: string | undefined;
  phpSocket?: string | undefined;
  /** nginx takes a directive only once, so setup puts those that an owner may want to change into the owner's file. */
  hasOwnersFile?: boolean;
}

export const forever: string = "max-age=31536000, immutable";

export const defaultPhpSocket: string = "/run/php/php-fpm.sock";

export const uploadMegabytes: number = 256;

/**
 * Where no script runs, whatever the release says. An adopted one does not name its shared paths, and most apps keep
 * their uploads here. And Linux follows only 40 links, so a path that goes round and round could outrun the test.
 */
export const noScripts: string = "^/(wp-content/)?uploads/|^(/[^/]+){30}";

/** Beside HTML, the types that are worth compressing. */
export const textTypes: readonly string[] = [
  ...["css", "javascript", "markdown", "plain", "xml"].map((name: string): string => `text/${name}`),
  ...["atom+xml", "javascript", "json", "manifest+json", "rss+xml", "wasm", "xml"].map(
    (name: string): string => `application/${name}`,
  ),
  "image/svg+xml",
];

/** The directory that is served. `preview` is the web server's variable for a preview's name. */
export function servedPath({ address, root, webRoot = "" }: Block, preview: string = ""): string {
  const site = address.hasPreviews ? `${plain(root)}/previews/${preview}` : plain(root);
  return posix.join(site, "current", plain(webRoot));
}

/** The web roots of the earlier releases, below ROOT/earlier. Previews have none. */
export function earlierWebRoots({ address, webRoot = "" }: Block): string[] {
  const length = address.hasPreviews ? 0 : earlierReleases;
  return Array.from({ length }, (_, index: number): string => posix.join(`/${index + 1}`, webRoot));
}

/** Both servers read variables even between quotes, so what could start one is refused. */
export function plain(text: string): string {
  if (!/[\p{Cc}"\\${}]/u.test(text)) return text;
  throw invalid(`${quote(text)} cannot stand in a web server's settings.\nUse a name without ", \\, $, { or }.`);
}

/** One argument of a directive. Users' text in it must have passed `plain`. */
export function word(text: string): string {
  return /^([\w./:*$-]|\{[\w.]+\})+$/.test(text) ? text : `"${text}"`;
}

/** Tells this root's names in the settings from those of the server's other roots. */
export function idOf(root: string): string {
  return hash("sha256", root).slice(0, 8);
}

export type Lines = string | false | undefined | readonly Lines[];

/** Indents lines by their braces. An empty string is an empty line. */
export function layOut(...parts: Lines[]): string {
  let depth = 0;
  const indent = (line: string): string => {
    if (line === "}") depth--;
    const indented = line && "    ".repeat(depth) + line;
    if (line.endsWith(" {")) depth++;
    return `${indented}\n`;
  };
  return flatten(parts).map(indent).join("");
}

function flatten(lines: Lines): string[] {
  if (typeof lines === "string") return lines.split("\n").map((line: string): string => line.trim());
  return lines ? lines.flatMap(flatten) : [];
}
