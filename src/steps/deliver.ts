import type { Facts, Reply } from "../protocol/reply.ts";
import type { Decisions } from "../protocol/request.ts";
import type { Server, Upload } from "../protocol/server.ts";
import { adviseFrontPage, findFrontPage } from "../release/front-page.ts";
import { checkFrontPage, webRootOf } from "../release/layout.ts";
import type { Transfer } from "../report/transfer.ts";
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
  reply: Reply<Of>;
  digest: string | undefined;
  /** Undefined if nothing was uploaded. */
  transfer?: Transfer;
  /** For the check, if the build has its front page outside the web root. */
  frontPageHint?: string | undefined;
}

/** The delivery ended before the request that was asked for. */
export interface Undelivered {
  failure: Facts;
  transfer?: Transfer;
}

const maxAttempts: number = 4;

/** Sends the request with as much of the build as the server lacks, or with none if it could not be admitted. */
export async function deliver<Of extends Uploading>(
  server: Server,
  { command, fields, candidate, directory }: Shipment<Of>,
): Promise<Delivery<Of> | Undelivered> {
  const askForSurvey = (): Promise<Survey> =>
    server.ask("survey", { ...releaseFields(candidate), staging: command === "stage" });
  // All else happens while the connection opens. A fault in the build is reported before one in the connection.
  const surveying = askForSurvey();
  surveying.catch((): void => {});
  const { Signatures } = await import("../transfer/signatures.ts");
  const { prepareUpload } = await import("../transfer/upload.ts");
  const build = await readBuild(candidate, directory);
  const { digest } = build;
  const pageDirectory = findFrontPage(build, webRootOf(candidate.content));
  const frontPageHint = pageDirectory && adviseFrontPage(pageDirectory);
  const signatures = new Signatures(build);
  await signatures.signUntil(surveying);

  const send = async (survey: Survey): Promise<Delivery<Of>> => {
    // Only the locked section gives a verdict, and it journals the rejection too.
    if (survey.outcome !== "done") return { reply: await server.decide(command, { ...fields, digest }), digest };
    checkFrontPage(build, survey.front_page, candidate.content);
    const { stream, blocks, changed, size } = prepareUpload(build, signatures, survey, server.progress);
    const assets = pickAssets(survey, candidate.content, build);
    const request = { ...fields, ...assets.fields, ...size, digest, upload: true, blocks };
    const reply = await server.decide(command, request, inTurn(assets.list, stream));
    const transfer = { files: build.files.length, files_changed: changed, bytes_sent: server.bytesSent };
    return { reply, digest, transfer };
  };

  const revise = async (survey: Survey, { cause, unusable }: Reply<Uploading>): Promise<Survey | undefined> => {
    // The root opened between the survey and the lock.
    if (cause === "not-staged") return askForSurvey();
    const { base } = survey;
    if (!base || (cause !== "base-altered" && cause !== "digest")) return undefined;
    server.log.warn(`${base} was altered on the server, so more of the build is sent.`, { event: "resend", base });
    return unusable && !unusable.equals(survey.unusable ?? Buffer.alloc(0))
      ? { ...survey, unusable }
      : { ...survey, base: undefined, blocks: undefined };
  };

  for (let survey = await surveying, attempt = 1; ; attempt++) {
    if (survey.fatal) return { failure: survey };
    const delivery = await send(survey);
    const next = attempt < maxAttempts && (await revise(survey, delivery.reply));
    if (!next) return { ...delivery, frontPageHint };
    survey = next;
  }
}

async function* inTurn(...parts: Upload[]): Upload {
  for (const part of parts) yield* part;
}
