import type { File, Tree } from "../walk.ts";

/** No hint holds a longer path or value, so that all of them stay within a few kB. */
export const longest: number = 200;

/** What a web server may run when it is asked for it. */
export const program: RegExp = /\.(php\d?|phtml|phar|f?cgi|pl|py|rb|sh)$/i;

/** What a block may hide, or what only an app reads. */
export const unserved: RegExp = /(^|\/)(\.|(node_modules|vendor)\/|_(headers|redirects)$)/;

/** The paths of the files below a directory, relative to it. */
export function pathsBelow({ files }: Tree, directory: string): string[] {
  const prefix = directory === "." ? "" : `${directory}/`;
  return files.flatMap(({ path }: File): string | [] =>
    path.startsWith(prefix) && path.length <= longest ? path.slice(prefix.length) : [],
  );
}
