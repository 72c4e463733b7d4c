import { hash } from "node:crypto";

/** A name that reads like the text, and that no other text gets. */
export function fileNameFor(text: string): string {
  const readable = text
    .match(/[A-Za-z\d.]+/g)
    ?.join("-")
    .replace(/^\.+/, "")
    .slice(0, 80);
  return `${readable || "site"}-${hash("sha256", text).slice(0, 8)}`;
}
