import type { Logger, default as Pino } from "pino";
import { printable } from "./text.ts";

let logger: Logger | undefined;

/** The log, on stderr, as plain lines for a person. */
export const log = {
  info: (message: string): void => getLogger().info(message),
  warn: (message: string): void => getLogger().warn(message),
};

/** Most runs log nothing before their result, and loading pino would delay their connection. */
function getLogger(): Logger {
  const pino: typeof Pino = require("pino");
  logger ??= pino(
    { base: null, timestamp: false },
    {
      write(record: string): void {
        const { level, msg }: { level: number; msg: string } = JSON.parse(record);
        process.stderr.write(`${level === pino.levels.values.warn ? "warning: " : ""}${printable(msg)}\n`);
      },
    },
  );
  return logger;
}

/** A hook's report: a line with its name and exit code, and then its output. */
export function logHook(report: string): void {
  const [head = "", ...output] = report.split(/\r?\n/);
  const [name, status] = head.split(" ");
  const ending = { "0": "passed", "124": "ran out of time (--hook-timeout)", "137": "was killed" }[status ?? ""];
  for (const line of output.join("") ? output : []) log.info(`${name} | ${line}`);
  log.info(`The ${name} hook ${ending ?? `failed with exit code ${status}`}.`);
}
