import prettyBytes from "pretty-bytes";
import { lines, plural } from "../base/text.ts";
import type { Result } from "./result.ts";

export interface Transfer {
  files: number;
  files_changed: number;
  bytes_sent: number;
}

/** Adds the closing line of a command that uploaded. */
export function withTransfer(result: Result, transfer: Transfer | undefined): Result {
  if (!transfer || result.outcome === "failed" || result.outcome === "invalid") return result;
  const seconds = (performance.now() / 1000).toFixed(1);
  const closing = `${transfer.files_changed} of ${plural(transfer.files, "file")} changed, ${prettyBytes(transfer.bytes_sent)} sent, in ${seconds} s.`;
  return { ...result, message: lines(result.message, closing), extra: { ...result.extra, transfer } };
}
