// How the values of a reply's frames are read. A key may come any number of times.
import { gunzipSync } from "node:zlib";
import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";

export type Field<Value> = z.ZodMiniType<Value>;

export function every<Value>(read: (value: Buffer) => Value): Field<Value[]> {
  return z.pipe(
    z.optional(z.custom<Buffer[]>()),
    z.transform((values: Buffer[] = []): Value[] => values.map(read)),
  );
}

export function last<Value>(read: (value: Buffer) => Value): Field<Value | undefined> {
  return z.pipe(
    every(read),
    z.transform((values: Value[]): Value | undefined => values.at(-1)),
  );
}

export const text: Field<string | undefined> = last(String);
export const texts: Field<string[]> = every(String);
export const flag: Field<boolean | undefined> = last(Boolean);
export const bytes: Field<Buffer | undefined> = last((value: Buffer): Buffer => value);
export const count: Field<number | undefined> = z.pipe(last(Number), z.optional(z.int()));

/** Users' text, which the server holds as a JSON string. */
export const jsonText: Field<string | undefined> = last((value: Buffer): string =>
  String(parseJson(String(value)) ?? value),
);

/** A tool's output, gzipped and in base64. */
export const output: Field<Buffer | undefined> = last(
  (value: Buffer): Buffer => gunzipSync(Buffer.from(String(value), "base64"), { maxOutputLength: 500 * 2 ** 20 }),
);
