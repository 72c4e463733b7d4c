import { setImmediate as nextTurn } from "node:timers/promises";
import { type Answer, type AnyAnswer, type Fleet, followUp } from "../protocol/fleet.ts";
import { hasSucceeded } from "../protocol/position.ts";
import { adviseFrontPage, findFrontPage } from "../release/front-page.ts";
import { checkFrontPage, webRootOf } from "../release/layout.ts";
import type { Transfer } from "../report/transfer.ts";
import { readBuild, type Shipment, surveyFields, type Uploading } from "./candidate.ts";
import { agreeOnTimes } from "./file-times.ts";

export interface Delivery<Of extends Uploading> {
  answers: Answer<Of>[];
  digest: string | undefined;
  /** Undefined if nothing was uploaded. */
  transfer?: Transfer;
  /** For the check, if the build has its front page outside the web root. */
  frontPageHint?: string | undefined;
}

/** A server stood in the way, so the request went no further. */
export interface Undelivered {
  refused: AnyAnswer[];
  transfer?: Transfer;
}

/** Reads the build once, and sends each server the request with as much as it lacks. If any would refuse, none gets it. */
export async function deliver<Of extends Uploading>(
  fleet: Fleet,
  shipment: Shipment<Of>,
): Promise<Delivery<Of> | Undelivered> {
  const { command, candidate, directory } = shipment;
  // All else happens while the connections open. A fault in the build is reported before one in a connection.
  const surveying = fleet.ask("survey", surveyFields(shipment));
  surveying.catch((): void => {});
  // ssh starts a few promises later, and must not wait for the code below to load.
  await nextTurn();
  const { Courier } = await import("./courier.ts");
  const build = await readBuild(candidate, directory);
  const courier = await Courier.of(shipment, build, fleet.size);
  await courier.signatures.signUntil(surveying);
  const surveys = await surveying;
  const sendEach = (some: readonly Answer<"survey">[]): Promise<Answer<Of>[]> =>
    followUp(some, command, (survey: Answer<"survey">) => courier.send(survey.server, survey));

  const wanting = surveys.filter(hasSucceeded);
  for (const { front_page } of wanting) checkFrontPage(build, front_page, candidate.content);
  // The others come first: each either has this release live already, or ends the job.
  const failed = surveys.filter(({ fatal }): boolean => fatal === true);
  const verdicts = await sendEach(surveys.filter((survey): boolean => !hasSucceeded(survey) && !survey.fatal));
  if (failed.length > 0 || !verdicts.every(hasSucceeded)) {
    return { refused: fleet.inOrder<AnyAnswer>([...failed, ...verdicts, ...wanting]), transfer: courier.transfer };
  }
  const dated = fleet.isMany && wanting.length > 0 ? await agreeOnTimes(courier.build, wanting, verdicts) : wanting;
  if ("refused" in dated) return { refused: fleet.inOrder(dated.refused) };
  const uploads = await sendEach(dated);

  const pageDirectory = findFrontPage(build, webRootOf(candidate.content));
  return {
    answers: fleet.inOrder([...verdicts, ...uploads]),
    digest: build.digest,
    transfer: courier.transfer,
    frontPageHint: pageDirectory && adviseFrontPage(pageDirectory),
  };
}
