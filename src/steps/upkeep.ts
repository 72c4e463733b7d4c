import type { AnyAnswer } from "../protocol/fleet.ts";
import { outdatedScript } from "../protocol/script.ts";
import { describeLeftovers, describeReplaced } from "../report/findings.ts";

/** Waits for the retention that follows an upload or a switch, and warns of what is amiss on the server. */
export async function reportUpkeep(answers: readonly AnyAnswer[]): Promise<void> {
  await Promise.all(answers.map(reportServer));
}

async function reportServer({ server, root }: AnyAnswer): Promise<void> {
  if (server.hasOtherScript) server.log.warn(outdatedScript, { event: "other-script" });
  const upkeep = await server.awaitUpkeep();
  if (!upkeep) return;
  const { replaced } = upkeep;
  const written = replaced && describeReplaced(replaced, upkeep);
  if (written) server.log.warn(written, { event: "release-written-to", release: replaced });
  for (const message of describeLeftovers(upkeep, root)) server.log.warn(message, { event: "leftovers" });
}
