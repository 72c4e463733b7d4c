import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";

const text: z.ZodMiniOptional<z.ZodMiniString<string>> = z.optional(z.string());

const schema = z.looseObject({
  time: z.string(),
  op: z.string(),
  event: z.string(),
  command: z.string(),
  outcome: text,
  cause: text,
  release: text,
  previous: text,
  pipeline_id: z.optional(z.number()),
  project: text,
  commit: text,
  mode: text,
  check: text,
  problem: text,
  who: text,
  reason: text,
  after: z.nullable(z.looseObject({ generation: z.number(), intent: z.unknown() })),
});

export type Entry = z.output<typeof schema>;

/** Gives undefined for a line that is torn or not a record. */
export function parseEntry(line: string): Entry | undefined {
  return schema.safeParse(parseJson(line.replace(/^[\0\uFEFF]+/, ""))).data;
}

/** The records of one request: its intent, its result and its check, as far as it has them. */
export type Operation = [Entry, ...Entry[]];

export const recordsPerOperation: number = 3;

/** The lines of a part of the journal, as the server sent it. */
export function linesOf(part: Buffer | undefined): string[] {
  return (part?.toString() ?? "").replace(/\n$/, "").split("\n");
}

export interface History {
  /** In the journal's order. */
  entries: Entry[];
  /** In the order in which they began. */
  operations: Operation[];
  /** How many lines among them are no record. */
  torn: number;
}

/** The last `limit` operations in these lines. `isTail` says that the journal has more lines before them. */
export function parseHistory(lines: readonly string[], isTail: boolean, limit: number = Infinity): History {
  const parsed = lines.filter((line: string): boolean => line.trim() !== "").map(parseEntry);
  const found = operationsOf(parsed.filter((entry): entry is Entry => entry !== undefined));
  // An intent and its result are neighbours, but a check may come long after them.
  const whole = isTail ? found.slice(1).filter(([first]): boolean => first.event !== "check") : found;
  const operations = whole.slice(-limit);
  const shown = new Set<Entry | undefined>(operations.flat());
  const span = operations.length < found.length ? parsed.slice(parsed.indexOf(operations[0]?.[0])) : parsed;
  return {
    entries: span.filter((entry): entry is Entry => shown.has(entry)),
    operations,
    torn: span.filter((entry): boolean => entry === undefined).length,
  };
}

function operationsOf(entries: readonly Entry[]): Operation[] {
  const operations = new Map<string, Operation>();
  for (const entry of entries) {
    const known = operations.get(entry.op);
    if (known) known.push(entry);
    else operations.set(entry.op, [entry]);
  }
  return [...operations.values()];
}
