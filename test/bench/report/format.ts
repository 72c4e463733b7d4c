import prettyBytes from "pretty-bytes";

export const NONE = "–";

const orNone = (format) => (value) => (Number.isFinite(value) ? format(value) : NONE);
export const number = orNone((value) => Math.round(value).toLocaleString("en"));
export const bytes = orNone((value) => prettyBytes(value));
export const times = orNone((value) => `${value.toFixed(2)}x`);

/** A peer's time divided by pawl's, in bold where pawl loses. */
export const lead = (peer, pawl) => (peer < pawl ? `**${times(peer / pawl)}**` : times(peer / pawl));

/** A Markdown table under its caption, padded to read well on a terminal too. Empty if there are no rows. */
export function table(caption, header, rows) {
  if (rows.length === 0) return "";
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [caption, "", ...[header, widths.map((width) => "-".repeat(width)), ...rows].map(line)].join("\n");
}

export function paragraphs(...texts) {
  return texts.flat().filter(Boolean).join("\n\n");
}

export function distinct(rows, field) {
  return [...new Set(rows.map((row) => row[field]))];
}
