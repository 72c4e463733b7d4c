import type * as z from "zod/mini";
import { invalid } from "../base/outcome.ts";
import { previewUrl } from "../base/previews.ts";
import { isQuoted, quote } from "../base/text.ts";
import { type Job, readJob } from "../gitlab/job.ts";
import { type Flag, type FlagName, type FlagValues, flags, spelling, variable } from "./flags.ts";
import { splitArgument, splitList, yamlList } from "./lists.ts";

export interface Settings extends FlagValues {
  argument: string | undefined;
  job: Job;
}

/** What was typed: each value of a flag, or true for a switch. */
export type Typed = Partial<Record<FlagName, string[] | true>>;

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
  const settings = { ...(Object.fromEntries(entries) as FlagValues), argument, job: readJob(env) };
  const { preview, url, noCheck, rollbackUnverified } = settings;
  if (preview === undefined) return settings;
  const keep = (names.includes("keepReleases") && readGiven("keepReleases", typed, env)) || 1;
  return {
    ...settings,
    // Its environment has none of a site's jobs to point to. Nor may a deployment be recorded for it: GitLab finds the
    // stop job through the last deployment's job, and such a record has none.
    job: { ...settings.job, environment: undefined },
    url: url && !noCheck ? previewUrl(url, preview) : undefined,
    // A rollback needs a release to return to.
    keepReleases: Math.max(keep, rollbackUnverified ? 2 : 1),
  };
}

/** The command line wins, then a component's input that is not at its default, then the user's own variable. */
export function readFlag<Name extends FlagName>(name: Name, typed: Typed, env: NodeJS.ProcessEnv): FlagValues[Name] {
  return (readGiven(name, typed, env) ?? (flags[name] as Flag).default) as FlagValues[Name];
}

function readGiven<Name extends FlagName>(
  name: Name,
  typed: Typed,
  env: NodeJS.ProcessEnv,
): FlagValues[Name] | undefined {
  const value =
    readTyped(name, typed[name]) ?? readInput(name, env) ?? readText(flags[name], env[variable(name)], variable(name));
  return value as FlagValues[Name] | undefined;
}

function readTyped(name: FlagName, given: Typed[FlagName]): unknown {
  const flag: Flag = flags[name];
  const parse = (raw: unknown): unknown => parseValue(flag.parser, raw, spelling(name), flag.secret);
  if (given === undefined) return undefined;
  if (given === true) return parse("true");
  const { repeats } = flag;
  if (repeats) return parse(given.flatMap((text): unknown[] => splitArgument(text, spelling(name), repeats)));
  const [value, ...others] = new Set(given.map(parse));
  if (others.length > 0) throw invalid(`${spelling(name)} is given twice, with different values.\nGive it once.`);
  return value;
}

function readInput(name: FlagName, env: NodeJS.ProcessEnv): unknown {
  const flag: Flag = flags[name];
  const source = `The input for ${spelling(name)}`;
  const text = env[variable(name, "PAWL_INPUT_")]?.trim();
  if (!text || text === String(flag.default) || text === "[]") return undefined;
  if (!flag.repeats && yamlList(text)) throw invalid(`${source} is a list.\nGive it one value.`);
  return readText(flag, text, source);
}

function readText(flag: Flag, text: string | undefined, source: string): unknown {
  if (!text?.trim()) return undefined;
  const raw = flag.repeats ? splitList(text, source, flag.repeats) : flag.value ? text : text.trim();
  return parseValue(flag.parser, raw, source, flag.secret);
}

export function parseValue<Value>(parser: z.ZodMiniType<Value>, raw: unknown, source: string, secret?: true): Value {
  const parsed = parser.safeParse(raw);
  if (parsed.success) return parsed.data;
  if (typeof raw === "string" && isQuoted(raw)) throw invalid(`${source} is in quotes.\nTake them away.`);
  const [issue] = parsed.error.issues;
  // Of a list, only the value at fault is shown.
  const value: unknown = Array.isArray(raw) ? raw[Number(issue?.path[0])] : raw;
  if (secret || value === undefined) throw invalid(`${source} ${issue?.message}.`);
  throw invalid(
    `${source} ${issue?.message}, but is ${quote(typeof value === "string" ? value : JSON.stringify(value))}.`,
  );
}

export function required<Value>(value: Value | undefined, name: FlagName): Value {
  if (value !== undefined) return value;
  throw invalid(`${spelling(name)} is missing: ${flags[name].about}.\nPass it, or set ${variable(name)}.`);
}
