import type * as z from "zod/mini";
import { invalid } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { type Job, readJob } from "../gitlab/job.ts";
import { type Flag, type FlagName, type FlagValues, flags, spelling, variable } from "./flags.ts";

export interface Settings extends FlagValues {
  argument: string | undefined;
  job: Job;
}

/** What was typed: a value, the values of a repeated flag, or true for a switch. */
export type Typed = Partial<Record<FlagName, string | string[] | true>>;

/** Reads the named flags. The others keep their defaults, so that jobs can share one set of variables. */
export function readSettings(
  names: readonly FlagName[],
  typed: Typed,
  argument: string | undefined,
  env: NodeJS.ProcessEnv,
): Settings {
  const entries = (Object.keys(flags) as FlagName[]).map((name: FlagName): [FlagName, unknown] => [
    name,
    names.includes(name) ? readFlag(name, typed, env) : (flags[name] as Flag).default,
  ]);
  return { ...(Object.fromEntries(entries) as FlagValues), argument, job: readJob(env) };
}

/** The command line wins, then a component's input that is not at its default, then the user's own variable. */
export function readFlag<Name extends FlagName>(name: Name, typed: Typed, env: NodeJS.ProcessEnv): FlagValues[Name] {
  const flag: Flag = flags[name];
  const parse = (source: string, raw: unknown): FlagValues[Name] =>
    parseValue(flag.parser, raw, source, flag.secret) as FlagValues[Name];
  const given = typed[name];
  if (given !== undefined) return parse(spelling(name), given === true ? "true" : given);
  const input = env[variable(name, "PAWL_INPUT_")]?.trim();
  const isInput = Boolean(input) && input !== String(flag.default);
  const text = isInput ? input : env[variable(name)];
  if (!text?.trim()) return flag.default as FlagValues[Name];
  return parse(
    isInput ? `The input for ${spelling(name)}` : variable(name),
    flag.repeats ? splitList(text) : flag.value ? text : text.trim(),
  );
}

export function parseValue<Value>(parser: z.ZodMiniType<Value>, raw: unknown, source: string, secret?: true): Value {
  const parsed = parser.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw invalid(`${source} ${parsed.error.issues[0]?.message}${secret ? "" : `, but is ${quote(String(raw))}`}.`);
}

export function required<Value>(value: Value | undefined, name: FlagName): Value {
  if (value !== undefined) return value;
  throw invalid(`${spelling(name)} is missing: ${flags[name].about}.\nPass it, or set ${variable(name)}.`);
}

/** One value a line, or between commas that are not inside a glob's braces. */
function splitList(text: string): string[] {
  return text.split(/[\r\n]+|,(?![^{]*\})/).filter((item: string): boolean => item.trim() !== "");
}
