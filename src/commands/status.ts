import { lines, quote } from "../base/text.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import { type Server, withServer } from "../protocol/server.ts";
import { parseStoredPassport } from "../release/passport.ts";
import { rejection, resultOf } from "../report/causes.ts";
import { type ListedRelease, releaseTable } from "../report/listings.ts";
import type { Result } from "../report/result.ts";
import { describeUnsettled } from "../report/unsettled.ts";

export async function run(settings: Settings): Promise<Result> {
  const reply = await withServer(settings, (server: Server): Promise<Reply> => server.ask({ command: "status" }));
  if (reply.fatal) return rejection(reply, settings);
  const releases = reply.releases.map(parseListed).sort((a, b): number => (b.pipeline_id ?? 0) - (a.pipeline_id ?? 0));
  const { project, stream, freeze, approved, rollback_target, choice: choices } = reply;
  return {
    ...resultOf(reply, reply.state === "settled" ? describeSettled(reply) : describeUnsettled(reply, settings)),
    extra: { project, stream, frozen: freeze !== undefined, approved, rollback_target, choices, releases },
    listing: releaseTable(releases),
  };
}

function parseListed(line: string): ListedRelease {
  const [release = "", role = "", ...passport] = line.split(" ");
  return { ...parseStoredPassport(passport.join(" ")), release, role };
}

function describeSettled({
  generation,
  live,
  project,
  stream,
  freeze,
  approved,
  rollback_target: target,
}: Reply): string {
  return lines(
    `The root is settled at generation ${generation}, and ${live ?? "no release"} is live.`,
    `It belongs to project ${quote(project ?? "")}, stream ${quote(stream ?? "")}.`,
    freeze !== undefined &&
      `It is frozen: ${quote(freeze)}. ${approved ? `Pipeline ${approved}` : "No pipeline"} is approved.`,
    target && `A rollback would return to ${target}.`,
  );
}
