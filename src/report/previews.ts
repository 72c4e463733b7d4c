import { lines, listSome, plural, quote, table } from "../base/text.ts";
import type { Facts, Reply } from "../protocol/reply.ts";
import { type Passport, parseStoredPassport } from "../release/passport.ts";
import type { Message } from "./message.ts";
import { type Result, resultOf } from "./result.ts";

interface ListedPreview extends Partial<Passport> {
  name: string;
  release: string;
  /** From then on, a publish of any other preview removes it. */
  expires: string | undefined;
  expired: boolean;
}

/** Whether this is the status of a whole root of previews. */
export function isPreviewList({ holds_previews, request, state }: Facts): boolean {
  return holds_previews === true && request.preview === undefined && state === "settled";
}

export function listPreviews(reply: Reply<"status">): Result {
  const { project = "" } = reply;
  const previews = previewsOf(reply).sort((a, b): number => a.name.localeCompare(b.name, "en", { numeric: true }));
  const rows = previews.map(({ name, release, commit, ref, expires = "", expired }): string[] => [
    name,
    release,
    commit?.slice(0, 8) ?? "",
    ref ?? "",
    expired ? `${expires} (expired)` : expires,
  ]);
  const headline = `The root holds ${plural(previews.length, "live preview")} of project ${quote(project)}.`;
  return {
    ...resultOf(reply, lines(headline, describeExpired(reply))),
    extra: { project, previews },
    listing: rows.length > 0 ? table([["PREVIEW", "RELEASE", "COMMIT", "REF", "EXPIRES"], ...rows]) : "",
  };
}

export function describeExpired(reply: Reply<"status">): string | undefined {
  const names = previewsOf(reply).flatMap(({ name, expired }: ListedPreview): string[] => (expired ? [name] : []));
  if (names.length === 0) return undefined;
  return `Expired, and still served until another preview is published: ${listSome(names)}.\nTo take one down now, run pawl remove --preview NAME.`;
}

function previewsOf({ previews, now = 0 }: Reply<"status">): ListedPreview[] {
  return previews.map((line: string): ListedPreview => {
    const [name = "", release = "", seconds = "", ...passport] = line.split(" ");
    const expires = seconds ? new Date(Number(seconds) * 1000).toJSON()?.replace(".000", "") : undefined;
    const expired = seconds !== "" && Number(seconds) <= now;
    return { name, ...parseStoredPassport(passport.join(" ")), release, expires, expired };
  });
}

/** A late pipeline, or a retry after the preview was stopped. */
export function explainRemoved({ request, generation }: Facts): Message {
  return {
    what: `The preview ${request.preview} was removed, and pipelines up to ${generation} cannot bring it back.`,
    next: "Do not retry this job. To have the preview again, run a new pipeline.",
  };
}

export function howToInitPreviews({ project }: Facts): string {
  return `Run pawl init --previews${project ? "" : " --project GITLAB_HOST/PROJECT_ID"}, and then try again.`;
}
