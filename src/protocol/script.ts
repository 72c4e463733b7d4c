import { gunzipSync } from "node:zlib";

/** The script as it travels: gzipped, and in base64 because Bash's `read` drops NULs. */
export const packedScript: string = PACKED_SERVER_SCRIPT;

export function serverScript(): string {
  return gunzipSync(Buffer.from(packedScript, "base64")).toString();
}

/** The start of the script's hash, which the script also says in its greeting. */
export const scriptId: string = SERVER_SCRIPT_ID;

export const outdatedScript: string =
  "The script that this key runs is not this pawl's own, and may lack its fixes.\nUpdate it: run pawl setup again or, if you installed it by hand, write the output of pawl server-script over the script that authorized_keys names.";
