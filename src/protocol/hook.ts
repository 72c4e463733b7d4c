import type { Log } from "../base/log.ts";

const endings: Record<string, string> = {
  "0": "passed",
  "124": "ran out of time (--hook-timeout)",
  "137": "was killed",
};

/** A hook's report is its name, its exit code, and its output in base64. */
export function logHook(log: Log, report: string): void {
  const [hook, status = "", packed = ""] = report.split(" ");
  const output = Buffer.from(packed, "base64").toString().trimEnd();
  for (const line of output ? output.split(/\r?\n/) : []) log.info(line, { event: "hook-output", source: hook });
  const ending = endings[status] ?? `failed with exit code ${status}`;
  log.info(`The ${hook} hook ${ending}.`, { event: "hook-ended", hook, status: Number(status) });
}
