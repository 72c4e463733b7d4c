import { lines, listSome, quote } from "../../base/text.ts";
import type { Job } from "../../gitlab/job.ts";
import type { Facts } from "../../protocol/reply.ts";
import { flagsFor, sharedFlag } from "../../release/globs.ts";
import { describeInspection, describeLostRecords } from "../findings.ts";
import type { Message, Messages } from "../message.ts";
import { describeBinding, howTo, howToPickAnother, howToReturn } from "../phrases.ts";
import { explainRemoved } from "../previews.ts";

/** Why a release may not go live. */
export const admissionMessages: Messages<"admission"> = {
  binding: (reply) => {
    const { project = reply.project, stream = reply.stream } = reply.request;
    return {
      what: `The root belongs to ${describeBinding(reply)}, and this is ${describeBinding({ project, stream })}.`,
      next: "Their numbers cannot be compared. Check the target and the environment. After a real move, use pawl reset --project.",
    };
  },
  frozen: ({ freeze = "", approved, request }, job) => ({
    what: `The root is frozen: ${quote(freeze)}. ${approved ? `Only pipeline ${approved}` : "No pipeline"} is approved.`,
    next: `Run ${howTo(`approve ${request.pipeline}`, "approve", job)} or ${howTo("unfreeze", "unfreeze", job)}, and then try again.`,
  }),
  "rolled-back-commit": ({ request }, job) => ({
    what: `Commit ${request.commit?.slice(0, 8)} was rolled back, and does not come back by itself.`,
    next: `Publish a commit that mends it. To publish this one all the same, run ${howTo(`approve ${request.pipeline}`, "approve", job)}, and then try again.`,
  }),
  "front-page": ({ release, detail }) => ({
    what: `${release} has no ${quote(detail ?? "")}, though the live release has a front page.`,
    next: `Check the build directory, or say that you mean it with --allow ${detail}.`,
  }),
  number: explainStale,
  "not-head": () => ({
    what: "This commit is not the head of a protected branch.",
    next: "Do not retry this job: publish the branch's latest pipeline.",
  }),
  "not-staged": ({ request }) => ({
    what: `Pipeline ${request.pipeline} has no such release on the server.`,
    next: "Run pawl stage first, or give publish the build directory.",
  }),
  passport: ({ release }) => ({
    what: `The passport of ${release} on the server does not match this request.`,
    next: "Stage or publish the build again.",
  }),
  damaged: (reply, job) => ({
    what: `${reply.release} is damaged: it was altered on the server.\n${describeInspection({ ...reply, stray_count: 0, mode_count: 0 })}`,
    next: howToPassDamage(reply, job),
  }),
  "no-records": (reply, job) => ({
    what: describeLostRecords(reply),
    next: howToPassDamage(reply, job),
  }),
  "shared-dropped": ({ detail = "" }) => {
    const paths = detail.split("\n");
    return {
      what: `The live release links ${listSome(paths)} to the root's shared directory, and this one does not. What is there would be gone from the site.`,
      next: `Publish the build with ${paths.map(sharedFlag).join(" ")}\nTo do without, say that you mean it with ${flagsFor("--allow", paths)}`,
    };
  },
  layout: ({ release }) => ({
    what: `${release} was staged with another web root, or other shared or writable paths.`,
    next: "Stage it again with these, or leave them out here.",
  }),
  veto: () => ({
    what: "The before-switch hook did not pass; its output is above.",
    next: "Mend what it reports, and try again.",
  }),
  retry: ({ live }) => ({ what: `${live} is live already.` }),
};

function howToPassDamage({ request }: Facts, job: Job): string {
  const anyway = `To take it as it is, run pawl ${request.command} with --allow-damaged${job.environment ? " from a terminal" : ""}.`;
  if (request.command === "rollback") return lines(howToPickAnother(job), anyway);
  if (request.command === "recover") return lines("Make another of the choices that pawl status gives.", anyway);
  return "Stage it again, or give publish the build directory.";
}

function explainStale(reply: Facts, job: Job): Message {
  if (reply.last_switch === "remove") return explainRemoved(reply);
  const { generation, passport, undone } = reply;
  const id = reply.request.pipeline;
  if (undone.some((release: string): boolean => release.startsWith(`${id}-`))) {
    return {
      what: `Pipeline ${id} was rolled back, and a retry never undoes a rollback.`,
      next: howToReturn(reply, job) ?? "Publish a new pipeline.",
    };
  }
  if (passport?.pipeline_id === id) {
    return {
      what: `Pipeline ${id} was already accepted, with other content.`,
      next: "A rebuild needs a new pipeline.",
    };
  }
  const why =
    id === generation
      ? `Pipeline ${id} is not above the root's generation, ${generation}: it needs a new pipeline.`
      : `Pipeline ${id} is older than ${passport?.pipeline_id === generation ? `pipeline ${generation}, which was already accepted` : `the root's generation, ${generation}`}.`;
  return { what: `${why} Do not retry this job.`, next: howToReturn(reply, job) };
}
