import { log } from "../base/log.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";
import type { Request } from "../protocol/wire.ts";
import { checkFrontPage } from "../release/layout.ts";
import type { Transfer } from "../report/transfer.ts";
import { type Candidate, readBuild } from "./candidate.ts";

export interface Delivery {
  reply: Reply;
  digest: string | undefined;
  /** Undefined if nothing was uploaded. */
  transfer?: Transfer;
}

const maxAttempts: number = 4;

/** Sends the request with as much of the build as the server lacks, or with none if it could not be admitted. */
export async function deliver(
  server: Server,
  candidate: Candidate,
  directory: string,
  request: Request,
): Promise<Delivery> {
  const askForSurvey = (): Promise<Reply> =>
    server.ask({ ...request, command: "survey", staging: request.command === "stage" });
  // All else happens while the connection opens. A fault in the build is reported before one in the connection.
  const surveying = askForSurvey();
  surveying.catch((): void => {});
  const { Signatures } = await import("../transfer/signatures.ts");
  const { prepareUpload } = await import("../transfer/upload.ts");
  const build = await readBuild(candidate, directory);
  const { digest } = build;
  const signatures = new Signatures(build);
  await signatures.signUntil(surveying);

  const send = async (survey: Reply): Promise<Delivery> => {
    if (survey.fatal) return { reply: survey, digest };
    // Only the locked section gives a verdict, and it journals the rejection too.
    if (survey.outcome !== "done") return { reply: await server.decide({ ...request, digest }), digest };
    checkFrontPage(build, survey.front_page, candidate.settings);
    const { stream, blocks, changed } = prepareUpload(build, signatures, survey);
    const reply = await server.decide({ ...request, digest, upload: true, blocks }, stream);
    return {
      reply,
      digest,
      transfer: { files: build.files.length, files_changed: changed, bytes_sent: server.bytesSent },
    };
  };

  const revise = async (survey: Reply, { cause, unusable }: Reply): Promise<Reply | undefined> => {
    // The root opened between the survey and the lock.
    if (cause === "not-staged") return askForSurvey();
    if (!survey.base || (cause !== "base-altered" && cause !== "digest")) return undefined;
    log.warn(`${survey.base} was altered on the server, so more of the build is sent.`);
    return unusable && !survey.unusable ? { ...survey, unusable } : { ...survey, base: undefined, blocks: undefined };
  };

  for (let survey = await surveying, attempt = 1; ; attempt++) {
    const delivery = await send(survey);
    const next = attempt < maxAttempts && (await revise(survey, delivery.reply));
    if (!next) return delivery;
    survey = next;
  }
}
