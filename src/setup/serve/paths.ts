// Where setup keeps what serves a root.
import { basename } from "node:path/posix";
import { idOf } from "../../web/block.ts";
import { fileNameFor } from "../file-name.ts";

/** In the order in which Debian's nginx.conf includes them. */
export const blockDirectories: readonly string[] = ["/etc/nginx/conf.d", "/etc/nginx/sites-enabled"];

export const reloadHook: string = "/etc/letsencrypt/renewal-hooks/deploy/pawl-reload-nginx";

/** The first block on a port gets the names that no block has, so this one sorts last. */
export function blockFileOf(root: string, directory: string): string {
  return `${directory}/zz-pawl-${fileNameFor(root)}.conf`;
}

export function backupFileOf(root: string): string {
  return `/etc/nginx/pawl/.${idOf(root)}.before`;
}

/** The user and the group that the site's code runs as. It also names the pool. */
export function codeUserOf(root: string): string {
  const name = basename(root)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-");
  return `pawl-${name.slice(0, 16)}-${idOf(root)}`;
}

export function phpSocketOf(root: string): string {
  return `/run/php/${codeUserOf(root)}.sock`;
}
