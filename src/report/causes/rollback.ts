import type { Messages } from "../message.ts";
import { howToUndo } from "../phrases.ts";

const nameAnother: string = "Run pawl status to see the releases, and name one with --to.";

/** Why there is no going back, or not to that release. */
export const rollbackMessages: Messages<"rollback"> = {
  "not-expected": (reply, job) => ({
    what: `Only the live release can be rolled back, and that is not ${reply.request.expect}.`,
    next: howToUndo(reply, job),
  }),
  "no-target": () => ({
    what: "No earlier release is left that has been live and was not rolled back.",
    next: nameAnother,
  }),
  "never-live": ({ request }) => ({
    what: `${request.to} has never been live here, or was removed long ago.`,
    next: nameAnother,
  }),
  "target-is-live": ({ request }) => ({ what: `${request.to} is the live release itself.`, next: nameAnother }),
  gone: ({ release }) => ({ what: `${release} is no longer on the server.`, next: nameAnother }),
};
