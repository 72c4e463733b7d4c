import { lines, quote } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import type { Cause, Topic } from "../protocol/causes.ts";
import type { Facts } from "../protocol/reply.ts";

/** A rejection puts whether the site changed between the two parts. */
export interface Message {
  what: string;
  next?: string;
}

export type Explain = (reply: Facts, job: Job) => Message;

/** A message for every cause of a topic. */
export type Messages<About extends Topic> = Record<Cause<About>, Explain>;

export function textOf({ what, next }: Message): string {
  return lines(what, next);
}

/** The path or the value that a cause is about. */
export function named({ detail }: Facts): string {
  return quote(detail ?? "");
}

/** What the server's tools said, on lines of its own. */
export function said({ stderr }: Facts): string {
  return stderr ?? "";
}
