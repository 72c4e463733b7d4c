import type { Logger, default as Pino } from "pino";
import { printable } from "./text.ts";

/** What an event is about. */
export interface Fields {
  event?: string;
  /** The program whose output this line is. */
  source?: string;
  /** With several servers, the short name of the one that this is about. */
  name?: string;
  [field: string]: unknown;
}

/** A log of events. Each has a sentence for a person, which goes to stderr. */
export class Log {
  /** Every event gets the `common` fields. */
  constructor(private readonly common: Fields = {}) {}

  info(message: string, fields?: Fields): void {
    getLogger().info({ ...this.common, ...fields }, message);
  }

  warn(message: string, fields?: Fields): void {
    getLogger().warn({ ...this.common, ...fields }, message);
  }
}

export const log: Log = new Log();

let logger: Logger | undefined;

/** Most runs log nothing before their result, and loading pino would delay their connection. */
function getLogger(): Logger {
  const pino: typeof Pino = require("pino");
  logger ??= pino({ base: null, timestamp: false }, new PlainLines(pino.levels.labels));
  return logger;
}

/** A destination with the `pino.metadata` mark: pino sets its `last` properties before each write. */
class PlainLines {
  lastLevel: number = 0;
  lastMsg: string = "";
  lastObj: Fields = {};

  constructor(private readonly levels: Record<number, string>) {
    Object.assign(this, { [Symbol.for("pino.metadata")]: true });
  }

  write(): void {
    const level = this.levels[this.lastLevel] === "warn" ? "warning: " : "";
    const source = this.lastObj.source ? `${this.lastObj.source} | ` : "";
    const name = this.lastObj.name ? `${this.lastObj.name} | ` : "";
    process.stderr.write(`${printable((level + source + this.lastMsg).replace(/^/gm, (): string => name))}\n`);
  }
}
