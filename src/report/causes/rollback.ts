import type { Job } from "../../gitlab/job.ts";
import type { Facts } from "../../protocol/reply.ts";
import type { Message, Messages } from "../message.ts";
import { howTo, howToPickAnother, howToUndo } from "../phrases.ts";

/** Why there is no going back, or not to that release. */
export const rollbackMessages: Messages<"rollback"> = {
  "not-expected": explainNotExpected,
  "no-target": (_, job) => ({
    what: "No earlier release is left that has been live, differs from this one and was not rolled back.",
    next: howToPickAnother(job),
  }),
  "never-live": explainNeverLive,
  "target-is-live": ({ request }, job) => ({
    what: `${request.to} is the live release itself.`,
    next: howToPickAnother(job),
  }),
  "lacks-release": ({ request }) => ({
    what: `${request.target} is not on this server.`,
    next: "Take it out of the load balancer until it catches up at the next publish.",
  }),
  superseded: ({ live }) => ({ what: `A later decision came first, and made ${live} live.` }),
  diverged: ({ live }) => ({
    what: `Another rollback came at the same moment, and made ${live} live.`,
    next: "Run pawl status to see the servers.",
  }),
  gone: ({ release }, job) => ({ what: `${release} is no longer on the server.`, next: howToPickAnother(job) }),
};

function explainNotExpected(reply: Facts, job: Job): Message {
  const { expect, to } = reply.request;
  if (!reply.live) return { what: "There is no release to go back from.", next: "Publish one first." };
  if (expect !== "current") {
    return {
      what: `Only the live release can be rolled back, and that is not ${expect}.`,
      next: howToUndo(reply, job),
    };
  }
  return { what: "That release went live while this command ran.", next: `If you still want ${to}, try again.` };
}

function explainNeverLive({ request: { to }, generation = 0 }: Facts, job: Job): Message {
  if (Number(to) > generation) {
    return {
      what: `Pipeline ${to} has not been published here.`,
      next: `To make it live, run ${howTo(`publish --pipeline-id ${to}`, "publish", job)}.`,
    };
  }
  return { what: `${to} has never been live here, or was removed long ago.`, next: howToPickAnother(job) };
}
