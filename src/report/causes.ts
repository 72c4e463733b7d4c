import { lines, listSome, quote } from "../base/text.ts";
import { bindingOf, defaultStream } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { protocolVersion } from "../protocol/wire.ts";
import { howTo, howToUndo, unchanged } from "./phrases.ts";
import type { Result } from "./result.ts";
import { describeUnsettled, howToInit, howToMakeLink } from "./unsettled.ts";

type Sentence = (reply: Reply, settings: Settings) => string;

const named = ({ detail }: Reply): string => quote(detail ?? "");
const said = ({ stderr }: Reply): string => stderr ?? "";
const seeHistory: string = "Run pawl status to see the releases, and name one with --to.";

/** What happened and what to do next, for each cause that the server gives. */
const causes: Record<string, Sentence> = {
  uninitialised: describeUnsettled,
  foreign: describeUnsettled,
  interrupted: describeUnsettled,
  binding: (reply, settings) => {
    const { project = reply.project, stream = defaultStream } = bindingOf(settings);
    return `The root belongs to project ${quote(reply.project ?? "")}, stream ${quote(reply.stream ?? "")}, and this is project ${quote(project ?? "")}, stream ${quote(stream)}.
Their numbers cannot be compared. Check the target and the environment. After a real move, use pawl reset --project.`;
  },
  frozen: (reply, settings) =>
    `The root is frozen: ${quote(reply.freeze ?? "")}. ${reply.approved ? `Only pipeline ${reply.approved}` : "No pipeline"} is approved.
Run ${howTo(`approve ${settings.pipelineId}`, "approve", settings)} or ${howTo("unfreeze", "unfreeze", settings)}, and then try again.`,
  number: describeStale,
  "not-head": () =>
    "This commit is not the head of a protected branch.\nDo not retry this job: publish the branch's latest pipeline.",
  "not-staged": (_, { pipelineId }) =>
    `Pipeline ${pipelineId} has no such release on the server.\nRun pawl stage first, or give publish the build directory.`,
  passport: ({ release }) =>
    `The passport of ${release} on the server does not match this request.\nStage or publish the build again.`,
  damaged: (reply) =>
    `${describeDamage(reply)}\nStage a staged release again. For an earlier one, name another with --to, or take it as it is with --allow-damaged.`,
  layout: ({ release }) =>
    `${release} was staged with another web root or other shared paths.\nStage it again with these, or leave them out here.`,
  veto: () => "The before-switch hook did not pass; its output is above.\nMend what it reports, and try again.",

  "not-expected": (reply, settings) =>
    lines(`Only the live release can be rolled back, and that is not ${settings.expect}.`, howToUndo(reply, settings)),
  "no-target": () => `No earlier release is left that has been live and was not rolled back.\n${seeHistory}`,
  "never-live": (_, { to }) => `${to} has never been live here, or was removed long ago.\n${seeHistory}`,
  "target-is-live": (_, { to }) => `${to} is the live release itself.\n${seeHistory}`,
  gone: ({ release }) => `${release} is no longer on the server.\n${seeHistory}`,
  mode: (reply, settings) => `That choice does not apply here.\n${describeUnsettled(reply, settings)}`,
  "other-generation": ({ generation }, { expectGeneration }) =>
    `The generation is ${generation}, not ${expectGeneration}.\nLook at pawl history, and try again with the right --expect-generation.`,
  "not-frozen": () =>
    "The root is not frozen, so every newer pipeline is admitted already.\nTo admit only approved ones, run pawl freeze first.",
  "stale-approval": ({ generation }, { pipelineId }) =>
    `Pipeline ${pipelineId} is stale: it is not above the generation, ${generation}.\nApprove a newer pipeline.`,

  "no-project": () =>
    "The root needs a project.\nPass --project, as GITLAB_HOST/PROJECT_ID if pipelines will publish here, or run the init job.",
  "no-generation": () =>
    "Nothing on the server says which pipelines to shut out.\nPass --generation N, the highest pipeline id that must not publish: 0 for an empty root.",
  "state-lost": howToInit,
  zero: () =>
    "Generation 0 would let any old pipeline in, and this root has a site or a history.\nPass the id of the last pipeline that published here, or a higher one.",
  "current-is-directory": howToMakeLink,
  "has-current": () =>
    "The root already has a current link.\nLeave out --adopt: init then adopts the site that it points at.",
  "adopt-missing": (reply) =>
    `${named(reply)} is not a directory on the server.\nGive --adopt the directory that the web server serves now.`,
  "adopt-contains-root": (reply) =>
    `${named(reply)} holds pawl's own files.\nGive the target a new directory beside the old site, and adopt the old one.`,
  adopt: (reply) => `Could not copy ${named(reply)}.${said(reply)}\nCheck its permissions and the free space.`,

  "shared-missing": (reply) =>
    `The shared path ${named(reply)} looks like a file, and is not in the root's shared directory.\nCreate it there. For a directory, end the path with a slash.`,
  "shared-collision": (reply) =>
    `The shared path ${named(reply)} collides with the build.\nLeave it out of the build with --exclude.`,
  "web-root": (reply) => `The web root ${named(reply)} is not a directory in the build.\nCheck --web-root.`,
  archive: () =>
    "The upload held more than plain files, directories and links that stay inside.\nCheck the build directory.",
  digest: () =>
    "What arrived does not have the build's digest: the build changed during the upload.\nLet the build finish first.",
  upload: (reply) =>
    `The upload failed on the server, and was removed.${said(reply)}\nRun pawl doctor to check the free space and the permissions.`,
  assets: (reply) =>
    `Could not carry the assets over.${said(reply)}\nCheck the free space, and that the server's grep has -P.`,
  "hook-mode": (reply) =>
    `The hook ${named(reply)} is not an executable file.\nOn the server, chmod +x it or remove it.`,

  lock: ({ holder, holder_who: who, holder_pid: pid }, { lockTimeout }) =>
    `The lock was not free within ${lockTimeout} s. ${holder ? `It is held by ${quote(holder.trim())} of ${quote(who ?? "")}, process ${pid} on the server` : "Its holder is not known"}.
Try again. If it stays taken, find the process with fuser on the root's deploy.lock, and never delete that file.`,
  cancelled: () => "The request was cancelled before it took effect.\nIt is safe to try again.",
  stopped: (reply, settings) =>
    lines("The server script stopped in the middle of the switch.", describeUnsettled(reply, settings)),
  restricted: () => "A restricted key may not do this.\nUse an ordinary key, or run pawl on the server.",
  "other-root": () =>
    "This key is restricted to another root than the target's.\nMake the target's path and the ROOT in authorized_keys the same.",
  version: ({ detail }) =>
    `The server script that this key runs speaks protocol ${detail}, and this pawl speaks protocol ${protocolVersion}.\nUpdate it: write the output of pawl server-script over the script that authorized_keys names.`,
  format: ({ detail }) =>
    `The root has format ${detail}, written by a later pawl.\nUpdate pawl, and the installed server script if the key is restricted.`,
  "missing-tool": ({ detail }) =>
    `The server has no ${detail}.\nInstall bash, GNU coreutils, findutils, grep, tar, gzip and flock there.`,
  "unfit-tool": ({ detail }) =>
    `The server's ${detail} lacks options that pawl needs.\nInstall the GNU version: bash 4.4, coreutils 8.30, findutils, grep and tar, and util-linux's flock.`,
  root: (reply) =>
    `Cannot use the root ${named(reply)}.${said(reply)}\nCreate it on the server, and give it to the user who deploys.`,
  protocol: (reply) =>
    `The server did not take the request's ${named(reply)}.\nCheck that value, and that an installed server script is up to date.`,
};

const otherCause: Sentence = (reply) =>
  `The server could not ${reply.cause?.replace("-", " ")} ${named(reply)}.${said(reply)}\nCheck its disk and permissions with pawl doctor.`;

/** The result of a request that the server did not carry out. */
export function rejection(reply: Reply, settings: Settings): Result {
  const [what = "", ...next] = (causes[reply.cause ?? ""] ?? otherCause)(reply, settings).split(/\n(?! {2})/);
  const site = reply.outcome === "unknown" ? "The site may have changed. Run pawl status to see." : unchanged(reply);
  // GitLab's own Rollback button leads to these two, and whoever pressed it believes that the site went back.
  const siteFirst = reply.outcome === "stale-rejected" || reply.cause === "not-expected";
  return resultOf(reply, siteFirst ? lines(site, what, ...next) : lines(what, site, ...next));
}

export function resultOf({ outcome, cause, release, live, generation, state }: Reply, message: string): Result {
  return { outcome, message, cause, release, live, generation, state };
}

export function describeDamage({ release, damage, damage_count: count }: Reply): string {
  const paths = damage.map((path: string): string => path.replace(/^\.\//, ""));
  return `${release} is damaged: it was altered on the server${count ? `, in ${listSome(paths, count)}` : ""}.`;
}

function describeStale(reply: Reply, settings: Settings): string {
  const { generation, passport, undone } = reply;
  const id = settings.pipelineId;
  if (undone.some((release: string): boolean => release.startsWith(`${id}-`))) {
    return lines(
      `Pipeline ${id} was rolled back, and a retry never undoes a rollback.\nPublish a new pipeline, or return to it: pawl rollback --expect ${reply.live} --to ${id} --reason "…"`,
      howToUndo(reply, settings),
    );
  }
  if (passport?.pipeline_id === id) {
    return `Pipeline ${id} was already accepted, with other content.\nA rebuild needs a new pipeline.`;
  }
  const why =
    id === generation
      ? `Pipeline ${id} is not above the root's generation, ${generation}: it needs a new pipeline.`
      : `Pipeline ${id} is older than ${passport?.pipeline_id === generation ? `pipeline ${generation}, which was already accepted` : `the root's generation, ${generation}`}.`;
  return lines(`${why} Do not retry this job.`, howToUndo(reply, settings));
}
