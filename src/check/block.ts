import { blockHeader, unpublished } from "../base/serving.ts";
import type { Answer } from "./http.ts";

/** What a block of pawl's says that it applies. Another's block says nothing. */
export function blockWords({ headers }: Answer): string[] {
  return String(headers[blockHeader.toLowerCase()] ?? "").match(/\w+/g) ?? [];
}

/** A block of pawl's, whose root has no release. */
export function isUnpublished(answer: Answer): boolean {
  return answer.status === 503 && blockWords(answer).length > 0 && answer.body.includes(unpublished);
}
