import type { Log } from "../base/log.ts";

const endings: Record<string, string> = {
  "0": "passed",
  "124": "ran out of time (--hook-timeout)",
  "137": "was killed",
};

/** A hook's report is a line with its name and exit code, and then its output. */
export function logHook(log: Log, report: string): void {
  const [head = "", ...output] = report.split(/\r?\n/);
  const [hook, status = ""] = head.split(" ");
  for (const line of output.join("") ? output : []) log.info(line, { event: "hook-output", source: hook });
  const ending = endings[status] ?? `failed with exit code ${status}`;
  log.info(`The ${hook} hook ${ending}.`, { event: "hook-ended", hook, status: Number(status) });
}
