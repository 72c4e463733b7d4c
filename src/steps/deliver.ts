import { type Answer, type AnyAnswer, type Fleet, followUp, requireDistinct } from "../protocol/fleet.ts";
import { hasFollowed } from "../protocol/position.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Decisions, Questions, Twinned } from "../protocol/request.ts";
import type { Server, Upload } from "../protocol/server.ts";
import { adviseFrontPage, findFrontPage } from "../release/front-page.ts";
import { checkFrontPage, webRootOf } from "../release/layout.ts";
import type { Build } from "../release/scan.ts";
import type { Transfer } from "../report/transfer.ts";
import type { Signatures } from "../transfer/signatures.ts";
import { agreeOnUpload } from "./agree.ts";
import { pickAssets } from "./assets.ts";
import { type Candidate, readBuild, releaseFields } from "./candidate.ts";

type Uploading = "stage" | "publish";
type Survey = Reply<"survey">;

export interface Shipment<Of extends Uploading> {
  command: Of;
  fields: Decisions[Of];
  candidate: Candidate;
  directory: string;
}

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

const maxAttempts: number = 4;

/** Reads the build once, and sends each server the request with as much as it lacks. If any would refuse, none gets it. */
export async function deliver<Of extends Uploading>(
  fleet: Fleet,
  shipment: Shipment<Of>,
): Promise<Delivery<Of> | Undelivered> {
  const { command, candidate, directory } = shipment;
  // All else happens while the connections open. A fault in the build is reported before one in a connection.
  const surveying = fleet.ask("survey", surveyFields(shipment));
  surveying.catch((): void => {});
  const { Signatures } = await import("../transfer/signatures.ts");
  const build = await readBuild(candidate, directory);
  const signatures = new Signatures(build);
  const courier = new Courier(shipment, build, signatures, fleet.size);
  await signatures.signUntil(surveying);
  const surveys = await surveying;
  const sendEach = (some: readonly Answer<"survey">[], twinned: Twinned): Promise<Answer<Of>[]> =>
    followUp(some, command, (survey: Answer<"survey">) => courier.send(survey.server, survey, twinned));

  const wanting = surveys.filter(hasFollowed);
  for (const { front_page } of wanting) checkFrontPage(build, front_page, candidate.content);
  // The others come first: each either has this release live already, or ends the job.
  const failed = surveys.filter(({ fatal }): boolean => fatal === true);
  const verdicts = await sendEach(
    surveys.filter((survey): boolean => !hasFollowed(survey) && !survey.fatal),
    {},
  );
  if (failed.length > 0 || !verdicts.every(hasFollowed)) {
    return { refused: fleet.inOrder<AnyAnswer>([...failed, ...verdicts, ...wanting]), transfer: courier.transfer };
  }
  const twinned = fleet.isMany && wanting.length > 0 ? await agreeOnUpload(wanting, verdicts[0]?.marker_token) : {};
  if ("refused" in twinned) return { refused: fleet.inOrder([...verdicts, ...twinned.refused]) };
  const uploads = await sendEach(wanting, twinned);

  const pageDirectory = findFrontPage(build, webRootOf(candidate.content));
  return {
    answers: requireDistinct(fleet.inOrder([...verdicts, ...uploads])),
    digest: build.digest,
    transfer: courier.transfer,
    frontPageHint: pageDirectory && adviseFrontPage(pageDirectory),
  };
}

/** Takes one build to any number of servers. */
class Courier<Of extends Uploading> {
  private readonly sent: Map<Server, { changed: number; bytes: number }> = new Map();

  constructor(
    private readonly shipment: Shipment<Of>,
    private readonly build: Build,
    private readonly signatures: Signatures,
    private readonly servers: number,
  ) {}

  /** The most files that any server lacked, and the bytes to all. */
  get transfer(): Transfer | undefined {
    const sent = [...this.sent.values()];
    if (sent.length === 0) return undefined;
    return {
      files: this.build.files.length,
      files_changed: Math.max(...sent.map(({ changed }): number => changed)),
      bytes_sent: sent.reduce((sum: number, { bytes }): number => sum + bytes, 0),
    };
  }

  async send(server: Server, first: Survey, twinned: Twinned): Promise<Reply<Of>> {
    for (let survey = first, attempt = 1; ; attempt++) {
      const reply = await this.sendOnce(server, survey, twinned);
      const next = attempt < maxAttempts && (await this.revise(server, survey, reply));
      if (!next) return reply;
      survey = next;
    }
  }

  private async sendOnce(server: Server, survey: Survey, twinned: Twinned): Promise<Reply<Of>> {
    const { build, shipment } = this;
    const fields = { ...shipment.fields, digest: build.digest };
    // Only the locked section gives a verdict, and it journals the rejection too.
    if (survey.outcome !== "done") return server.decide(shipment.command, fields);
    const { prepareUpload } = await import("../transfer/upload.ts");
    const { stream, blocks, changed, size } = prepareUpload(
      build,
      this.signatures,
      survey,
      server.progress,
      this.servers,
    );
    const assets = pickAssets(survey, shipment.candidate.content, build);
    const request = { ...fields, ...twinned, ...assets.fields, ...size, upload: true, blocks };
    const reply = await server.decide(shipment.command, request, inTurn(assets.list, stream));
    this.sent.set(server, { changed, bytes: server.bytesSent });
    return reply;
  }

  /** What to plan the next attempt by, if one could help. */
  private async revise(
    server: Server,
    survey: Survey,
    { cause, unusable }: Reply<Uploading>,
  ): Promise<Survey | undefined> {
    // The root opened between the survey and the lock.
    if (cause === "not-staged") return server.ask("survey", surveyFields(this.shipment));
    const { base } = survey;
    if (!base || (cause !== "base-altered" && cause !== "digest")) return undefined;
    server.log.warn(`${base} was altered on the server, so more of the build is sent.`, { event: "resend", base });
    return unusable && !unusable.equals(survey.unusable ?? Buffer.alloc(0))
      ? { ...survey, unusable }
      : { ...survey, base: undefined, blocks: undefined };
  }
}

function surveyFields({ command, candidate }: Shipment<Uploading>): Questions["survey"] {
  return { ...releaseFields(candidate), staging: command === "stage" };
}

async function* inTurn(...parts: Upload[]): Upload {
  for (const part of parts) yield* part;
}
