import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { printable } from "../base/text.ts";

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `, process.stderr)).trim());
}

export async function askSecret(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk: unknown, _encoding: unknown, done: () => void): void => done() });
  const answer = ask("", nowhere);
  process.stderr.write(printable(question));
  return answer.finally((): boolean => process.stderr.write("\n"));
}

async function ask(question: string, output: NodeJS.WritableStream): Promise<string> {
  const reader = createInterface({ input: process.stdin, output, terminal: true });
  // While it reads, Ctrl-C is a key and not a signal. Ctrl-D gives no answer.
  reader.on("SIGINT", (): boolean => process.kill(process.pid, "SIGINT"));
  const closed = new Promise<string>((resolve): void => void reader.once("close", (): void => resolve("")));
  return Promise.race([reader.question(printable(question)), closed]).finally((): void => reader.close());
}
