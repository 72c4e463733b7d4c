import { log } from "../base/log.ts";
import { lines } from "../base/text.ts";
import { checkSite, describeFinding, type Finding } from "../check/poll.ts";
import type { Site } from "../check/site.ts";
import { whoOf } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";
import { resultOf } from "../report/causes.ts";
import type { Result } from "../report/result.ts";

export interface Conclusion {
  result: Result;
  /** The newest facts about the root. */
  facts: Reply;
}

/** The fields that make a switch's reply carry what the check needs, or record that there is no check. */
export function checkFields(site: Site | undefined): { page?: string; check?: string } {
  return site ? { page: site.pageFile } : { check: "skipped" };
}

/** What follows every switch: the HTTP check, and its record in the journal. */
export async function conclude(
  server: Server,
  settings: Settings,
  site: Site | undefined,
  reply: Reply,
  headline: string,
): Promise<Conclusion> {
  if (reply.hook_failed) {
    const problem = "The after-switch hook did not pass; its output is above.";
    return record(server, settings, reply, { check: "failed", problem }, lines(headline, problem));
  }
  if (!site || !reply.release) return { result: { ...resultOf(reply, headline), check: "skipped" }, facts: reply };
  const finding: Finding =
    reply.live === reply.release
      ? await checkSite(site, reply, watchForSwitch(server, reply.release))
      : { check: "superseded" };
  return record(server, settings, reply, finding, lines(headline, describeFinding(finding, site)));
}

/** Gives a test of whether the journal has another release live by now. */
export function watchForSwitch(server: Server, release: string): () => Promise<boolean> {
  return async (): Promise<boolean> => {
    const now = await server.ask({ command: "look" }).catch((): undefined => undefined);
    return now?.recorded_live !== undefined && now.recorded_live !== release;
  };
}

async function record(
  server: Server,
  settings: Settings,
  reply: Reply,
  finding: Finding,
  message: string,
): Promise<Conclusion> {
  const problem = finding.check === "failed" ? finding.problem : undefined;
  const { op, release } = reply;
  const request = {
    command: "checked",
    op,
    release,
    check: finding.check,
    problem: problem?.slice(0, 1000),
    who: whoOf(settings),
  };
  const recorded = await server.ask(request).catch((): undefined => undefined);
  if (recorded?.outcome !== "done") log.warn("The check's result could not be added to the journal.");
  const facts = recorded?.outcome === "done" ? recorded : reply;
  const outcome = problem ? "unverified" : reply.outcome;
  const { live, generation, state } = facts;
  return { result: { outcome, message, release, live, generation, state, check: finding.check }, facts };
}
