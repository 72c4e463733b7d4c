import { existsSync, readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { invalid } from "./outcome.ts";
import { errorText, quote } from "./text.ts";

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

/** Base64 has long runs without a separator. Where its slashes break them up, it still has many capitals. */
const keyMaterial: RegExp = /\s|[A-Za-z\d+]{33}|^(?=(?:[^A-Z]*[A-Z]){8})[A-Za-z\d+/=]{40,}$/;

/** The text of a setting that is a file's path or its content, either of them plain or in base64. */
export function readFileOrText(value: string, flag: string): string {
  // Key material must not be quoted back as a missing file.
  const isPath = existsSync(value) || (value.length < 200 && !keyMaterial.test(value) && /[/.]/.test(value));
  return decodeText(isPath ? readUserFile(value, flag) : value);
}

/** Text that is plain or in base64, with any line ends. */
export function decodeText(text: string): string {
  const isBase64 = /^[A-Za-z\d+/=\s]+$/.test(text);
  return (isBase64 ? legacyHookDecode(Buffer.from(text, "base64"), "utf-8") : text).replace(/\r\n?|\\r\\n|\\n/g, "\n");
}
