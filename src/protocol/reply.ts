import { gunzipSync } from "node:zlib";
import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";
import { type Outcome, outcomes } from "../base/outcome.ts";
import { type Passport, parseStoredPassport } from "../release/passport.ts";
import type { Frames } from "./wire.ts";

type Field<Value> = z.ZodMiniType<Value>;

function every<Value>(read: (value: Buffer) => Value): Field<Value[]> {
  return z.pipe(
    z.optional(z.custom<Buffer[]>()),
    z.transform((values: Buffer[] = []): Value[] => values.map(read)),
  );
}

function last<Value>(read: (value: Buffer) => Value): Field<Value | undefined> {
  return z.pipe(
    every(read),
    z.transform((values: Value[]): Value | undefined => values.at(-1)),
  );
}

const asPassport = (value: Buffer): Passport | undefined => parseStoredPassport(String(value));
const text: Field<string | undefined> = last(String);
const texts: Field<string[]> = every(String);
const flag: Field<boolean | undefined> = last(Boolean);
const bytes: Field<Buffer | undefined> = last((value: Buffer): Buffer => value);
const count: Field<number | undefined> = z.pipe(last(Number), z.optional(z.int()));
const jsonText: Field<string | undefined> = last((value: Buffer): string => String(parseJson(String(value)) ?? value));
const output: Field<Buffer | undefined> = last(
  (value: Buffer): Buffer => gunzipSync(Buffer.from(String(value), "base64"), { maxOutputLength: 500 * 2 ** 20 }),
);

const schema = z.object({
  outcome: z.pipe(text, z.enum(Object.keys(outcomes) as Outcome[])),
  cause: text,
  detail: text,
  /** The script has ended. */
  fatal: flag,

  state: z.pipe(text, z.optional(z.enum(["uninitialised", "foreign", "interrupted", "settled"]))),
  root: text,
  link: text,
  /** Only ever a plain name, as it goes into the dotenv file. */
  live: z.pipe(text, z.optional(z.string().check(z.regex(/^[\w.-]+$/)))),
  passport: last(asPassport),
  generation: count,
  project: jsonText,
  stream: jsonText,
  freeze: jsonText,
  approved: count,
  restricted: flag,
  recorded_live: text,
  undone: texts,
  release: text,
  previous: text,

  // A root that is not settled.
  link_text: text,
  recorded_generation: count,
  intent: text,
  evidence: count,
  needs_generation: flag,
  published: flag,
  choice: texts,

  // A lock that is not free.
  holder: text,
  holder_who: jsonText,
  holder_pid: text,

  // A survey.
  base: text,
  manifest: bytes,
  blocks: bytes,
  unusable: output,
  zstd: flag,
  front_page: text,

  // A switch, or a dry run of one.
  hook_failed: flag,
  kept_assets: count,
  marker: text,
  marker_body: text,
  page: text,
  previous_page: text,
  undone_passport: every(asPassport),
  damage: texts,
  damage_count: count,
  before: output,
  after: output,

  // Commands that only look.
  releases: texts,
  rollback_target: text,
  journal: output,
  unwritable: texts,
  closed: texts,
  unfit_hook: texts,
  space: text,
});

export interface Reply extends z.output<typeof schema> {
  /** What the server's tools said, when the script failed. */
  stderr?: string;
  /** The id of the operation that this answers. */
  op?: string;
}

/** Gives undefined for frames that make no sense. */
export function parseReply(frames: Frames): Reply | undefined {
  try {
    return schema.parse(Object.fromEntries(frames));
  } catch {
    return undefined;
  }
}
