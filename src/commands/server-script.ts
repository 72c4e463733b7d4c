import { serverScript } from "../protocol/script.ts";
import type { Result } from "../report/result.ts";

export async function printServerScript(): Promise<Result> {
  const script = serverScript();
  return { outcome: "done", message: "", listing: script, extra: { script } };
}
