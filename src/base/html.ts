import { setImmediate as nextTurn } from "node:timers/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import { Parser } from "htmlparser2";

/** A script or a stylesheet, with the `<base>` that was in force for it. */
export interface Reference {
  href: string;
  base: string | undefined;
}

export interface Html {
  /** With entities decoded, and without tags or comments. */
  text: string;
  /** The attributes' values, with entities decoded. */
  values: string[];
  references: Reference[];
}

type Attributes = Record<string, string | undefined>;

/** A browser loads nothing that is in these. */
const inert: string[] = ["template", "noscript"];
const pieceLength: number = 2 ** 13;

export function decode(body: Buffer, contentType: string): string {
  const transportLayerEncodingLabel = /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];
  return legacyHookDecode(body, sniffEncoding(body, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" }));
}

export async function readHtml(source: string, signal: AbortSignal): Promise<Html> {
  const html: Html = { text: "", values: [], references: [] };
  let base: string | undefined;
  let inertDepth = 0;
  const parser = new Parser({
    ontext(text: string): void {
      html.text += text;
    },
    onattribute(_name: string, value: string): void {
      html.values.push(value);
    },
    onopentag(name: string, attributes: Attributes): void {
      if (inert.includes(name)) inertDepth++;
      if (inertDepth > 0) return;
      if (name === "base") base ??= attributes.href;
      const href = assetOf(name, attributes)?.trim();
      if (href) html.references.push({ href, base });
    },
    onclosetag(name: string): void {
      if (inert.includes(name)) inertDepth--;
    },
  });
  // Deep nesting makes the parser slow, so the time limit gets its turn between pieces. What was read still counts.
  for (let start = 0; start < source.length && !signal.aborted; start += pieceLength) {
    parser.write(source.slice(start, start + pieceLength));
    await nextTurn();
  }
  parser.end();
  return html;
}

function assetOf(name: string, { src, type = "", href, rel = "" }: Attributes): string | undefined {
  if (name === "script" && /^$|module$|(java|ecma)script/i.test(type.trim())) return src;
  if (name === "link" && /(^|\s)(stylesheet|modulepreload)(\s|$)/i.test(rel)) return href;
  return undefined;
}
