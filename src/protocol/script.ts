import { gunzipSync } from "node:zlib";

/** The script travels in two gzipped parts. An installed script skips the head, and is never sent the rest. */
export const scriptHead: Buffer = Buffer.from(SERVER_SCRIPT.head, "base64");
const scriptRest: Buffer = Buffer.from(SERVER_SCRIPT.rest, "base64");

/** The start of the script's hash, which the script also says in its greeting. */
export const scriptId: string = SERVER_SCRIPT.id;

export function serverScript(): string {
  const head = gunzipSync(scriptHead).toString();
  const lastStep = head.lastIndexOf("\nmain ") + 1;
  return head.slice(0, lastStep) + gunzipSync(scriptRest).toString() + head.slice(lastStep);
}

/** The head, between its length and a newline. The length is as Bash's `read` counts, which leaves NULs out. */
export function framedHead(): Buffer {
  const length = scriptHead.filter((byte: number): boolean => byte !== 0).length + 1;
  return Buffer.concat([Buffer.from(`${length}\n`), scriptHead, Buffer.from("\n")]);
}

export function framedRest(): Buffer {
  return Buffer.concat([Buffer.from(`${scriptRest.length}\n`), scriptRest]);
}

export const outdatedScript: string =
  "The script that this key runs is not this pawl's own, and may lack its fixes.\nUpdate it: run pawl setup again or, if you installed it by hand, write the output of pawl server-script over the script that authorized_keys names.";
