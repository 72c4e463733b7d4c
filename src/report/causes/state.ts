import type { Messages } from "../message.ts";
import { describeUnsettled, explainUnsettled } from "../unsettled.ts";

/** Why the root's state stands in the way, or is not as an operator's request assumes. */
export const stateMessages: Messages<"state"> = {
  uninitialised: explainUnsettled,
  foreign: explainUnsettled,
  interrupted: explainUnsettled,
  stopped: (reply, job) => ({
    what: "The server script stopped in the middle of the switch.",
    next: describeUnsettled(reply, job),
  }),
  mode: (reply, job) => ({ what: "That choice does not apply here.", next: describeUnsettled(reply, job) }),
  "other-generation": ({ generation, request }) => ({
    what: `The generation is ${generation}, not ${request.expect_generation}.`,
    next: "Look at pawl history, and try again with the right --expect-generation.",
  }),
  "stale-approval": ({ generation, request }) => ({
    what: `Pipeline ${request.pipeline} is stale: it is not above the generation, ${generation}.`,
    next: "Approve a newer pipeline.",
  }),
  unchanged: () => ({ what: "The root was settled already." }),
};
