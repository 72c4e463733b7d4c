import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { isLogJson, log } from "../base/log.ts";
import { printable } from "../base/text.ts";

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

export async function confirm(question: string): Promise<boolean> {
  const prompt = `${question} [y/N] `;
  // Its echo would not be a record.
  const answer = isLogJson() ? await askSecret(prompt) : await ask(prompt, process.stderr);
  return /^y(es)?$/i.test(answer.trim());
}

export async function askSecret(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk: unknown, _encoding: unknown, done: () => void): void => done() });
  const answer = ask("", nowhere);
  if (isLogJson()) {
    log.info(question, { event: "question" });
    return answer;
  }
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
