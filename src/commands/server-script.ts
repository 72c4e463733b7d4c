import { serverScript } from "../protocol/script.ts";
import type { Result } from "../report/result.ts";

export async function printServerScript(): Promise<Result> {
  return { outcome: "done", message: "", listing: serverScript, extra: { script: serverScript } };
}
