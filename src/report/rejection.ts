import { lines, quote } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import type { Cause } from "../protocol/causes.ts";
import type { AnyAnswer } from "../protocol/fleet.ts";
import type { Facts } from "../protocol/reply.ts";
import { admissionMessages } from "./causes/admission.ts";
import { initMessages } from "./causes/init.ts";
import { previewMessages } from "./causes/previews.ts";
import { rollbackMessages } from "./causes/rollback.ts";
import { serverMessages } from "./causes/server.ts";
import { stateMessages } from "./causes/state.ts";
import { uploadMessages } from "./causes/upload.ts";
import { type Explain, type Message, said } from "./message.ts";
import { unchanged } from "./phrases.ts";
import { type Result, resultOf } from "./result.ts";

const messages: Record<Cause, Explain> = {
  ...admissionMessages,
  ...rollbackMessages,
  ...stateMessages,
  ...initMessages,
  ...previewMessages,
  ...uploadMessages,
  ...serverMessages,
};

/** The result of a request that the server did not carry out. */
export function rejection(reply: AnyAnswer, job: Job): Result {
  const { failure } = reply;
  const { subject } = reply.server;
  if (failure) return { outcome: failure.outcome, message: failure.message, why: failure.message.split("\n")[0] };
  const { what, next } = reply.cause ? messages[reply.cause](reply, job) : explainUnknownCause(reply);
  const site =
    reply.outcome === "unknown" ? `${subject} may have changed. Run pawl status to see.` : unchanged(reply, subject);
  // GitLab's own Rollback button leads to these two, and whoever pressed it believes that the site went back.
  const siteFirst = reply.outcome === "stale-rejected" || reply.cause === "not-expected";
  return { ...resultOf(reply, siteFirst ? lines(site, what, next) : lines(what, site, next)), why: what };
}

function explainUnknownCause(reply: Facts): Message {
  return {
    what: `The server gave the cause ${quote(reply.causeWord ?? "")}, which this pawl does not know.${said(reply)}`,
    next: "Run pawl doctor, and check that an installed server script is of this version.",
  };
}
