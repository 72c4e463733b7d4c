// Which types browsers refuse, by the HTML, Fetch and MIME Sniffing standards.
import type { Answer } from "../http.ts";
import type { Asset } from "./list.ts";

const javaScript: RegExp =
  /^((application|text)\/(x-)?(ecma|java)script|text\/(javascript1\.[0-5]|jscript|livescript))$/;
const neverScript: RegExp = /^((audio|image|video)\/|text\/csv$)/;
const essence: RegExp = /^[\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+$/;

/** The type without its parameters, or "" if there is none. Of several, the last counts. */
export function typeOf({ headers }: Answer): string {
  const values = String(headers["content-type"] ?? "")
    .replace(/"[^"]*"/g, "")
    .split(",");
  const types = values.map((value: string): string => value.replace(/;.*/s, "").trim().toLowerCase());
  return types.findLast((type: string): boolean => essence.test(type) && type !== "*/*") ?? "";
}

/** `isStandard` is false for a page in quirks mode, which takes any type for a stylesheet of its own origin. */
export function isTypeRefused(kind: Asset["kind"], answer: Answer, isStandard: boolean): boolean {
  const type = typeOf(answer);
  const isStrict = /^\s*nosniff\s*(,|$)/i.test(String(answer.headers["x-content-type-options"]));
  if (kind === "style") return type !== "text/css" && (isStrict || (isStandard && type !== ""));
  return kind === "module" || isStrict ? !javaScript.test(type) : neverScript.test(type);
}
