/** Whether any reading of a page has the text, other than as a part of `longer`. */
export function hasText(readings: readonly string[], text: string, longer?: string): boolean {
  const pattern = patternOf(text);
  const hidden = longer === undefined ? undefined : patternOf(longer);
  return readings.some((reading: string): boolean => {
    const plain = normalise(reading);
    return (hidden ? plain.replace(hidden, "\0") : plain).search(pattern) >= 0;
  });
}

/** A number must be whole: build-10 is not in build-101. But a short commit id is in the full one. */
function patternOf(text: string): RegExp {
  const plain = normalise(text).trim();
  const start = /^\d/.test(plain) ? String.raw`(?<!\d)` : "";
  const restOfCommit = /[\da-f]{7}$/.test(plain) ? String.raw`|(?=[\da-f]{20})` : "";
  const end = /\d$/.test(plain) ? String.raw`(?:(?!\d)${restOfCommit})` : "";
  return new RegExp(start + plain.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + end, "g");
}

/** Leaves out the differences that a reader cannot see. */
function normalise(text: string): string {
  // Composing takes the square of a run of accents' length, so a joiner breaks long runs, as Unicode advises.
  return text
    .replace(/\p{M}{30}/gu, "$&\u034f")
    .normalize("NFC")
    .replace(/\s{2,}|[^\S ]/g, " ");
}
