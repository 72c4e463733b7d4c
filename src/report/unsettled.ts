import { lines, quote, table } from "../base/text.ts";
import type { Job } from "../gitlab/job.ts";
import { parseEntry } from "../protocol/journal.ts";
import type { Facts } from "../protocol/reply.ts";
import { type Message, textOf } from "./message.ts";
import { howTo } from "./phrases.ts";
import { howToInitPreviews } from "./previews.ts";

const meanings: Record<string, string> = {
  uninitialised: "pawl has no state there, or its counter is missing or unreadable",
  foreign: "its link or its counter has a value that the journal does not explain",
  interrupted: "a switch began and has no result",
};

/** What the journal says beside what is really there, and then only the ways out that apply. */
export function explainUnsettled(reply: Facts, job: Job): Message {
  if (reply.state === "settled")
    return { what: "The root is settled now. Look at pawl history, and try again if need be." };
  const isEmpty = reply.link === "none" && reply.evidence === undefined;
  const { state, root = "" } = reply;
  // A mistyped target leads to a root that is uninitialised.
  const which = state === "uninitialised" ? `The root ${quote(root)}` : "The root";
  return {
    what: lines(state && `${which} is ${state}: ${meanings[state]}.`, !isEmpty && table(facts(reply)).trimEnd()),
    next: waysOut(reply, job),
  };
}

export function describeUnsettled(reply: Facts, job: Job): string {
  return textOf(explainUnsettled(reply, job));
}

export function howToMakeLink({ root = "" }: Facts): string {
  return `current is a real directory, and pawl deletes nothing. To turn it into a link, run this on the server, and then try again:
  cd '${root.replaceAll("'", "'\\''")}' && mkdir -p releases && mv -T current releases/before-pawl && ln -s releases/before-pawl current`;
}

function facts(reply: Facts): string[][] {
  const intent = parseEntry(reply.intent ?? "");
  const { passport, recorded_generation: recorded } = reply;
  const rows: [string, string | undefined][] = [
    [
      "journal",
      recorded === undefined ? "missing" : `${reply.recorded_live ?? "nothing"} live, generation ${recorded}`,
    ],
    [
      "intent",
      intent &&
        `${intent.command} from ${intent.previous ?? "nothing"} to ${intent.release ?? "nothing"}, at ${intent.time}, by ${intent.who}${intent.reason ? `: ${quote(intent.reason)}` : ""}`,
    ],
    ["link", describeLink(reply)],
    ["counter", String(reply.generation ?? "missing or unreadable")],
    [
      "passport",
      passport ? `pipeline ${passport.pipeline_id}${passport.commit ? `, commit ${passport.commit}` : ""}` : "none",
    ],
  ];
  return rows.flatMap(([name, value]): string[][] => (value ? [[`  ${name}`, value]] : []));
}

function describeLink({ link, link_text: text = "" }: Facts): string {
  if (link === "none") return "missing";
  if (link === "directory") return "a real directory, not a link";
  return `current -> ${quote(text)}${link === "dangling" ? ", which does not exist" : ""}`;
}

function waysOut(reply: Facts, job: Job): string {
  if (reply.link === "directory") return howToMakeLink(reply);
  if (reply.state === "uninitialised") return howToInit(reply, job);
  if (reply.request.preview) return "The next publish or removal of this preview settles it.";
  const effects: Record<string, string> = {
    finish: "complete the switch",
    restore: `return to ${reply.recorded_live}`,
    keep: reply.link === "dangling" ? "remove the dangling link" : "keep what is live",
  };
  const choices = reply.choice.map(
    (mode: string): string => `  To ${effects[mode]}: ${howTo(`recover --${mode} --reason "…"`, mode, job)}`,
  );
  return lines("Decide what should be live:", ...choices);
}

function howToInit(reply: Facts, job: Job): string {
  if (reply.request.preview || reply.holds_previews) return howToInitPreviews(reply);
  if (reply.needs_generation && reply.published) return textOf(explainLostState(reply));
  return lines(
    `With publishers stopped, run ${howTo(initCommand(reply), "init", job)}, and then try again.`,
    reply.needs_generation && "Pipelines up to N will be shut out. Use 0 for an empty root.",
  );
}

export function explainLostState(reply: Facts): Message {
  return {
    what: "pawl has published here, and too little of its state is left to tell which pipelines to shut out.",
    next: `Stop publishers, and run pawl ${initCommand(reply)}, where N is the highest pipeline id that was ever published here.
In CI, add PAWL_GENERATION with the value N under Settings > CI/CD > Variables, run the init job, and delete the variable.`,
  };
}

function initCommand({ project, needs_generation }: Facts): string {
  return `init${project ? "" : " --project NAME"}${needs_generation ? " --generation N" : ""}`;
}
