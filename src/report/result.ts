import { writeFileSync } from "node:fs";
import { isLogJson, type LogFormat, log, startLog } from "../base/log.ts";
import { invalid, type Outcome, outcomes } from "../base/outcome.ts";
import { errorText, lines, printable, quote, table } from "../base/text.ts";
import type { Facts } from "../protocol/reply.ts";

export type Check = "live" | "cached" | "superseded" | "failed" | "skipped";

/** What a command gives back. All but `listing` and `why` goes into the JSON. */
export interface Result {
  outcome: Outcome;
  message: string;
  /** A last line of the message, which no record of the log may hold. */
  secret?: string;
  cause?: string;
  release?: string;
  live?: string;
  generation?: number;
  state?: string;
  check?: Check;
  /** The outcome is what would have happened. */
  dry_run?: true;
  /** One row for each server, if there are several. */
  servers?: ServerRow[];
  /** For a request that was turned down: the cause alone, as a sentence. */
  why?: string;
  /** Further fields that only this command has. */
  extra?: Record<string, unknown>;
  /** For stdout when JSON was not asked for: a table, the help or the server script. */
  listing?: string;
}

export interface ServerRow extends Pick<Result, "outcome" | "cause" | "live" | "generation"> {
  target: string;
  note?: string;
}

export interface Output {
  json: boolean;
  logFormat: LogFormat;
  dotenv: string | undefined;
}

export function resultOf({ outcome, causeWord, release, live, generation, state }: Facts, message: string): Result {
  return { outcome, message, cause: causeWord, release, live, generation, state };
}

/** Finds an unwritable dotenv file before anything has changed, and clears an earlier job's values from it. */
export function startReport({ dotenv, logFormat }: Output): void {
  startLog(logFormat);
  // A reader that has gone, such as `head`, must not stop a switch halfway.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", (): void => {});
  try {
    if (dotenv) writeFileSync(dotenv, "");
  } catch (error) {
    throw invalid(`--dotenv: cannot write ${quote(dotenv ?? "")}: ${errorText(error)}.\nCheck the path.`);
  }
}

export async function reportResult(
  { listing, extra, secret, why: _, ...result }: Result,
  { json, dotenv }: Output,
): Promise<void> {
  const message = lines(result.message, secret);
  const object = { ...result, message, ...extra };
  await write(process.stdout, json ? `${printable(JSON.stringify(object))}\n` : (listing ?? ""));
  if (dotenv) writeDotenv(dotenv, result);
  if (isLogJson()) logResult(result);
  else if (message) process.stderr.write(printable(`${result.outcome}: ${message}\n${serverTable(result.servers)}`));
  await write(process.stderr, "");
}

function writeDotenv(path: string, result: Result): void {
  try {
    writeFileSync(path, dotenvOf(result));
  } catch (error) {
    if (result.outcome === "invalid") return;
    log.warn(`The dotenv file was not written: ${errorText(error)}.`, { event: "dotenv-not-written" });
  }
}

/** A record for each server, and the result's last. */
function logResult({ message, servers = [], ...fields }: Result): void {
  const levelOf = (outcome: Outcome): "info" | "error" => (outcomes[outcome].exitCode === 0 ? "info" : "error");
  for (const { target, ...row } of servers) {
    log[levelOf(row.outcome)](`${target}: ${row.outcome}`, { event: "server-result", server: target, ...row });
  }
  log[levelOf(fields.outcome)](message, { event: "result", ...fields });
}

function serverTable(servers: readonly ServerRow[] | undefined): string {
  const rows = servers?.map(({ target, outcome, cause, live = "", generation, note }: ServerRow): string[] => [
    target,
    outcome,
    live,
    String(generation ?? ""),
    note ?? cause ?? "",
  ]);
  return rows ? table([["SERVER", "OUTCOME", "LIVE", "GENERATION", "NOTE"], ...rows]) : "";
}

/** Later jobs act on this file, so a dry run never tells them of a switch. */
function dotenvOf({ outcome, live = "", dry_run: isDryRun }: Result): string {
  const told = isDryRun && outcomes[outcome].exitCode === 0 ? "done" : outcome;
  return `PAWL_OUTCOME=${told}\nPAWL_LIVE_RELEASE=${live}\n`;
}

function write(stream: NodeJS.WriteStream, text: string): Promise<unknown> {
  return new Promise((resolve: (error: unknown) => void): void => void stream.write(text, resolve));
}
