import { type Answer, type AnyAnswer, followUp } from "../protocol/fleet.ts";
import { hasSucceeded } from "../protocol/position.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Tree } from "../release/walk.ts";
import type { Offer } from "../transfer/plan.ts";
import { keptTimes, parseTimes, type Times } from "../transfer/times.ts";

/** The times that an upload to one of several servers must go by. */
export interface Dating extends Pick<Offer, "times" | "keptTimes"> {
  /** For the files that keep none. */
  time?: number;
}

type DatedSurvey = Answer<"survey"> & Dating;

/**
 * Gives each file of an upload one mtime on all servers. If one of the `others` has the release live, its times hold.
 * A server that fails here has lost the session that made its survey, so no upload may follow.
 */
export async function agreeOnTimes(
  build: Tree,
  surveys: readonly Answer<"survey">[],
  others: readonly AnyAnswer[],
): Promise<DatedSurvey[] | { refused: AnyAnswer[] }> {
  const live = others.find(({ outcome }): boolean => outcome === "already-live");
  // Jobs that race take their seconds from one server, in whatever order they list them.
  const [first] = surveys.map(({ server }): string => server.target).sort();
  const notBefore = Math.max(...surveys.map(({ clock = 0 }): number => clock)) + 1;
  const ask = ({ server }: AnyAnswer): Promise<Reply<"times">> =>
    server.ask("times", { not_before: !live && server.target === first ? notBefore : undefined });
  const answers = await followUp<AnyAnswer, "times">(live ? [...surveys, live] : surveys, "times", ask);
  if (!answers.every(hasSucceeded)) return { refused: [...answers, ...others.filter((other) => other !== live)] };

  const offers = surveys.map((survey, index): DatedSurvey => {
    const { times, unusable } = answers[index] ?? {};
    return { ...survey, unusable, times: parseTimes(times) };
  });
  const kept = live ? parseTimes(answers.at(-1)?.times) : keptTimes(build, offers);
  const time = live ? markerTime(kept) : answers.find((answer): boolean => answer.time !== undefined)?.time;
  return offers.map((offer: DatedSurvey): DatedSurvey => ({ ...offer, keptTimes: kept, time }));
}

/** A release's marker has the time of its upload. */
function markerTime(times: Times): number | undefined {
  return [...times].find(([path]): boolean => /(^|\/)pawl-[\da-f]{32}\.txt$/.test(path))?.[1];
}
