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
