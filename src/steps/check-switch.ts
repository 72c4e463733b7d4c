import { lines } from "../base/text.ts";
import type { Expected } from "../check/finding.ts";
import { checkSite, describeFinding, type Finding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import type { Facts, SwitchReply } from "../protocol/reply.ts";
import type { CheckFields } from "../protocol/request.ts";
import type { Server } from "../protocol/server.ts";
import { type Result, resultOf } from "../report/result.ts";

export interface Checked {
  result: Result;
  /** The newest facts about the root. */
  facts: Facts;
  /** What the check found: the message without its headline. */
  details?: string;
  /** The check failed in a way that a rollback could cure. */
  mayRollBack?: boolean;
}

export function checkFields(site: Site | undefined): CheckFields {
  return site ? { page: site.pageFile } : { check: "skipped" };
}

/** What follows every switch: the HTTP check, and its record in the journal. */
export async function checkSwitch(
  server: Server,
  site: Site | undefined,
  reply: SwitchReply & Pick<Expected, "frontPageHint">,
  headline: string,
): Promise<Checked> {
  if (reply.hook_failed) {
    const problem = "The after-switch hook did not pass; its output is above.";
    return recordCheck(server, reply, { check: "failed", problem, mayRollBack: true }, headline, problem);
  }
  if (!site || !reply.release) return { result: { ...resultOf(reply, headline), check: "skipped" }, facts: reply };
  const finding: Finding =
    reply.live === reply.release
      ? await checkSite(site, reply, watchForSwitch(server, reply.release))
      : { check: "superseded" };
  return recordCheck(server, reply, finding, headline, describeFinding(finding, site));
}

/** Gives a test of whether the journal has another release live by now, or the preview removed. */
export function watchForSwitch(server: Server, release: string): () => Promise<boolean> {
  return async (): Promise<boolean> => {
    const now = await server.ask("look", {}).catch((): undefined => undefined);
    return now?.removed === true || (now?.recorded_live !== undefined && now.recorded_live !== release);
  };
}

async function recordCheck(
  server: Server,
  reply: Facts,
  finding: Finding,
  headline: string,
  details: string,
): Promise<Checked> {
  const { check } = finding;
  const problem = finding.check === "failed" ? finding.problem : undefined;
  const { release, request } = reply;
  const recorded = await server
    .ask("checked", { op: request.op, release, check, problem: problem?.slice(0, 1000), who: server.options.who })
    .catch((): undefined => undefined);
  if (recorded?.outcome !== "done") {
    server.log.warn("The check's result could not be added to the journal.", { event: "check-not-recorded", check });
  }
  const facts = recorded?.outcome === "done" ? recorded : reply;
  const outcome = problem ? "unverified" : reply.outcome;
  const { live, generation, state } = facts;
  const message = lines(headline, details);
  const mayRollBack = finding.check === "failed" && finding.mayRollBack;
  return { result: { outcome, message, release, live, generation, state, check }, facts, details, mayRollBack };
}
