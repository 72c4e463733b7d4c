// Control characters, line separators and direction overrides: all that could drive a terminal or GitLab's log.
const unprintable: RegExp = /(?!\n)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Every line that pawl prints passes through here. Inside a JSON string, the escapes keep the value. */
export function printable(text: string): string {
  return text.replace(unprintable, (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Users' text in a message: marked off, and on one line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 300 ? `${text.slice(0, 300)}…` : text);
}

/** A variable's value keeps the quotes that a shell or YAML would have taken away. */
export function isQuoted(text: string): boolean {
  return /^\s*["'`“‘<].*["'`”’>]\s*$/s.test(text);
}

export function listSome(items: readonly string[], total: number = items.length): string {
  const shown = items.slice(0, 10);
  return shown.map(quote).join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

export function errorText(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replaceAll("\n", "\\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Of texts that each stand under a condition, those that are there. */
export function present(parts: readonly (string | false | undefined)[]): string[] {
  return parts.filter((part): part is string => Boolean(part));
}

/** Joins the lines that are there. */
export function lines(...parts: (string | false | undefined)[]): string {
  return present(parts).join("\n");
}

export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row): string[] => row.map((cell): string => printable(cell).replaceAll("\n", "\\n")));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const layOut = (row: string[]): string =>
    row.map((cell, column): string => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell)).join("  ");
  return cells.map((row): string => `${layOut(row).trimEnd()}\n`).join("");
}

/** Text as one word of a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
