import type { Logger, default as Pino } from "pino";
import { printable } from "./text.ts";

export const logFormats = ["text", "json"] as const;

export type LogFormat = (typeof logFormats)[number];

/** What an event is about. They are printed as they stand, so none may hold a secret. */
export interface Fields {
  /** The program whose output this line is. */
  source?: string;
  /** With several servers, the short name of the one that this is about. */
  name?: string;
  [field: string]: unknown;
}

export interface EventFields extends Fields {
  event: string;
}

/** A log of events, on stderr. Each has a sentence for a person. */
export class Log {
  /** Every event gets the `common` fields. */
  constructor(private readonly common: Fields = {}) {}

  info(message: string, fields: EventFields): void {
    getLogger().info({ ...this.common, ...fields }, message);
  }

  warn(message: string, fields: EventFields): void {
    getLogger().warn({ ...this.common, ...fields }, message);
  }

  error(message: string, fields: EventFields): void {
    getLogger().error({ ...this.common, ...fields }, message);
  }
}

export const log: Log = new Log();

let format: LogFormat = "text";
let logger: Logger | undefined;

/** Call it before anything is logged. */
export function startLog(chosen: LogFormat): void {
  format = chosen;
  // Node prints its own warnings from a listener.
  process.removeAllListeners("warning");
  process.on("warning", ({ message }: Error): void => log.warn(message, { event: "node-warning" }));
}

/** If so, nothing but the log may write to stderr. */
export function isLogJson(): boolean {
  return format === "json";
}

/** Most runs log nothing before their result, and loading pino would delay their connection. */
function getLogger(): Logger {
  const pino: typeof Pino = require("pino");
  logger ??= pino(
    {
      base: null,
      messageKey: "message",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level: string): object => ({ level }) },
    },
    { write: (record: string): void => void process.stderr.write(printable(isLogJson() ? record : asText(record))) },
  );
  return logger;
}

function asText(record: string): string {
  const { level, source, name, message }: Fields = JSON.parse(record);
  const text = `${level === "warn" ? "warning: " : ""}${source ? `${source} | ` : ""}${message}`;
  return `${text.replace(/^/gm, (): string => (name ? `${name} | ` : ""))}\n`;
}
