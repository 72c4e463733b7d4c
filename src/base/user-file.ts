import { existsSync, readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { invalid } from "./outcome.ts";
import { errorText, isQuoted, quote } from "./text.ts";

const maxBytes: number = 16 * 2 ** 20;

/** Reads a small text file, however an editor saved it. */
export function readUserFile(path: string, flag: string): string {
  try {
    const stats = statSync(path);
    if (stats.size > maxBytes || stats.isCharacterDevice()) throw new Error("it is not a text file of at most 16 MiB");
    return legacyHookDecode(readFileSync(path), "utf-8");
  } catch (error) {
    throw invalid(`${flag}: cannot read ${quote(path)}: ${errorText(error)}.\nCheck the path.`, flag);
  }
}

/**
 * The text of a secret setting that is a file's path or its content, either of them plain or in base64.
 * Only the path of a file that exists is ever quoted.
 */
export function readFileOrText(value: string, flag: string): string {
  if (existsSync(value)) return decodeText(readUserFile(value, flag));
  if (isQuoted(value) && existsSync(value.slice(1, -1))) {
    throw invalid(`${flag} is a path in quotes.\nTake the quotes away.`, flag);
  }
  return decodeText(value);
}

/** Text that is plain or in base64, with any line ends. */
export function decodeText(text: string): string {
  const isBase64 = /^[A-Za-z\d+/=\s]+$/.test(text);
  return (isBase64 ? legacyHookDecode(Buffer.from(text, "base64"), "utf-8") : text).replace(/\r\n?|\\r\\n|\\n/g, "\n");
}
