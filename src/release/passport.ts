import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { readUserFile } from "../base/user-file.ts";

export const passportFormat: number = 1;

const text: z.ZodMiniOptional<z.ZodMiniString<string>> = z.optional(
  z.string().check(z.trim(), z.minLength(1), z.maxLength(2000)),
);

const schema = z.object({
  format: z.literal(passportFormat),
  release: z.string(),
  pipeline_id: z.int().check(z.positive(), z.lt(1e15)),
  project: text,
  stream: z.string().check(z.trim(), z.minLength(1), z.maxLength(255)),
  digest: z.string().check(z.regex(/^[\da-f]{64}$/)),
  commit: text,
  ref: text,
  tag: z.optional(z.boolean()),
  // Messages show it unquoted, as a link.
  pipeline_url: z.catch(z.optional(z.string().check(z.regex(/^\S{1,2000}$/))), undefined),
});

export type Passport = z.output<typeof schema>;

export function releaseName(pipeline: number, digest: string): string {
  return `${pipeline}-${digest.slice(0, 8)}`;
}

/** For a passport that the server holds: a damaged one only costs some detail in a message. */
export function parseStoredPassport(json: string): Passport | undefined {
  return schema.safeParse(parseJson(json)).data;
}

export function readPassport(path: string): Passport {
  const bad = (problem: string): Error =>
    invalid(`The passport ${quote(path)} ${problem}.\nWrite it again with pawl pack, and do not edit it.`);
  const json = parseJson(readUserFile(path, "--passport"));
  if (json === undefined) throw bad("is not JSON");
  const format = z.object({ format: z.number() }).safeParse(json).data?.format ?? 0;
  if (format > passportFormat) {
    throw invalid(`The passport ${quote(path)} has format ${format}, from a later pawl.\nUpdate pawl.`);
  }
  const { data, error } = schema.safeParse(json);
  if (!data) throw bad(`has a missing or wrong ${quote(String(error.issues[0]?.path[0] ?? "format"))}`);
  if (data.release !== releaseName(data.pipeline_id, data.digest)) {
    throw bad("names a release that does not fit its pipeline id and digest");
  }
  return data;
}
