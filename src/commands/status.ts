import { lines, quote } from "../base/text.ts";
import type { Facts } from "../protocol/reply.ts";
import { parseStoredPassport } from "../release/passport.ts";
import { describeLeftovers } from "../report/findings.ts";
import { type ListedRelease, releaseTable } from "../report/listings.ts";
import { describeBinding } from "../report/phrases.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { describeUnsettled } from "../report/unsettled.ts";
import type { RootOptions } from "../steps/root.ts";

export async function status({ connect, binding, job }: RootOptions): Promise<Result> {
  const server = await connect();
  const reply = await server.ask("status", binding);
  if (reply.fatal || reply.cause === "binding") return rejection(reply, job);
  const releases = reply.releases.map(parseListed).sort((a, b): number => (b.pipeline_id ?? 0) - (a.pipeline_id ?? 0));
  const { project, stream, freeze, approved, rollback_target, choice: choices } = reply;
  const { rescued_bytes } = reply;
  const state = reply.state === "settled" ? describeSettled(reply) : describeUnsettled(reply, job);
  return {
    ...resultOf(reply, lines(state, ...describeLeftovers(reply, reply.root))),
    extra: {
      project,
      stream,
      frozen: freeze !== undefined,
      approved,
      rollback_target,
      choices,
      releases,
      rescued_bytes,
    },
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
}: Facts): string {
  return lines(
    `The root is settled at generation ${generation}, and ${live ?? "no release"} is live.`,
    `It belongs to ${describeBinding({ project, stream })}.`,
    freeze !== undefined &&
      `It is frozen: ${quote(freeze)}. ${approved ? `Pipeline ${approved}` : "No pipeline"} is approved.`,
    freeze === undefined &&
      approved !== undefined &&
      approved > (generation ?? 0) &&
      `Pipeline ${approved} is approved.`,
    target && `A rollback would return to ${target}.`,
  );
}
