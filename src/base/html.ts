import { setImmediate as nextTurn } from "node:timers/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import { Parser } from "htmlparser2";

/** A script or a stylesheet, with the `<base>` that was in force for it. */
export interface Reference {
  href: string;
  base: string | undefined;
  kind: "module" | "script" | "style";
  /** It is only fetched ahead, for a script that may import it. */
  isPreload: boolean;
  /** It is for browsers without modules, and the others skip it. */
  hasNoModule: boolean;
}

export interface Html {
  /** With entities decoded, and without tags or comments. */
  text: string;
  /** The attributes' values, with entities decoded. */
  values: string[];
  references: Reference[];
  /** Its doctype surely keeps browsers out of quirks mode. */
  isStandard: boolean;
}

type Attributes = Record<string, string | undefined>;

/** A browser loads nothing that is in these. */
const inert: string[] = ["template", "noscript"];
/** Today's doctype, and the usual ones of XHTML and HTML 4.01. Any other is taken for quirks mode, which allows more. */
const standardDoctype: RegExp =
  /^!doctype\s+html(\s*$|\s+system\s+.about:legacy-compat|\s+public\s+.-\/\/W3C\/\/DTD (XHTML |HTML 4\.01(\/\/| \w+\/\/EN.\s+["'])))/i;
const pieceLength: number = 2 ** 13;

export function decode(body: Buffer, contentType: string): string {
  const transportLayerEncodingLabel = /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];
  return legacyHookDecode(body, sniffEncoding(body, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" }));
}

export async function readHtml(source: string, signal: AbortSignal): Promise<Html> {
  const html: Html = { text: "", values: [], references: [], isStandard: false };
  let base: string | undefined;
  let inertDepth = 0;
  let hasTag = false;
  const parser = new Parser({
    onprocessinginstruction(_name: string, data: string): void {
      // A doctype counts only before all content.
      html.isStandard ||= !hasTag && standardDoctype.test(data) && !html.text.trim();
    },
    ontext(text: string): void {
      html.text += text;
    },
    onattribute(_name: string, value: string): void {
      html.values.push(value);
    },
    onopentag(name: string, attributes: Attributes): void {
      hasTag = true;
      if (inert.includes(name)) inertDepth++;
      if (inertDepth > 0) return;
      if (name === "base") base ??= attributes.href;
      const kind = kindOf(name, attributes);
      const href = (name === "script" ? attributes.src : attributes.href)?.trim();
      if (!kind || !href) return;
      const isPreload = name === "link" && kind === "module";
      const hasNoModule = kind === "script" && attributes.nomodule !== undefined;
      html.references.push({ href, base, kind, isPreload, hasNoModule });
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

function kindOf(
  name: string,
  { type = "", rel = "", as = "script", disabled }: Attributes,
): Reference["kind"] | undefined {
  if (name === "script" && /^module$/i.test(type.trim())) return "module";
  if (name === "script" && /^$|(java|ecma)script/i.test(type.trim())) return "script";
  const words = name === "link" ? rel.toLowerCase().split(/\s+/) : [];
  if (words.includes("stylesheet") && !words.includes("alternate") && disabled === undefined) return "style";
  if (words.includes("modulepreload") && !/^(style|json)$/i.test(as)) return "module";
  return undefined;
}
