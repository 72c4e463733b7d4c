import type { Outcome } from "../base/outcome.ts";

/** One row of what doctor says. */
export interface Finding {
  subject: string;
  status: "ok" | "warning" | "problem";
  text: string;
  outcome?: Outcome;
}

export function ok(subject: string, text: string): Finding {
  return { subject, status: "ok", text };
}

export function warning(subject: string, text: string): Finding {
  return { subject, status: "warning", text };
}

export function problem(subject: string, outcome: Outcome, text: string): Finding {
  return { subject, status: "problem", text, outcome };
}

export function describeRow({ status, subject, text }: Finding): string {
  return `  ${status.padEnd(8)}${subject.padEnd(12)}${text.replaceAll("\n", `\n${" ".repeat(22)}`)}`;
}
