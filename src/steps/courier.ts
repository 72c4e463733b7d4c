import type { Reply } from "../protocol/reply.ts";
import type { Server } from "../protocol/server.ts";
import { hintsOf } from "../release/hints.ts";
import { webRootOf } from "../release/layout.ts";
import type { Build } from "../release/scan.ts";
import { findSinglePage } from "../release/single-page.ts";
import { withWebDirectory } from "../release/web-directory.ts";
import type { Transfer } from "../report/transfer.ts";
import { Signatures } from "../transfer/signatures.ts";
import { prepareUpload } from "../transfer/upload.ts";
import { type Shipment, surveyFields, type Uploading } from "./candidate.ts";
import type { Dating } from "./file-times.ts";

type Survey = Reply<"survey"> & Dating;

const maxAttempts: number = 4;

/** Takes one build to any number of servers. */
export class Courier<Of extends Uploading> {
  readonly signatures: Signatures;
  private readonly sent: Map<Server, { changed: number; bytes: number }> = new Map();

  static async of<Of extends Uploading>(shipment: Shipment<Of>, build: Build, servers: number): Promise<Courier<Of>> {
    const { content } = shipment.candidate;
    const singlePage = await findSinglePage(build, webRootOf(content));
    const tree = { ...build, ...withWebDirectory(build, content, singlePage) };
    return new Courier(shipment, tree, servers, await hintsOf(build, content, singlePage));
  }

  private constructor(
    private readonly shipment: Shipment<Of>,
    readonly build: Build,
    private readonly servers: number,
    private readonly hints: string,
  ) {
    this.signatures = new Signatures(build);
  }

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

  async send(server: Server, first: Survey): Promise<Reply<Of>> {
    for (let survey = first, attempt = 1; ; attempt++) {
      const reply = await this.sendOnce(server, survey);
      const next = attempt < maxAttempts && (await this.revise(server, survey, reply));
      if (!next) return reply;
      survey = next;
    }
  }

  private async sendOnce(server: Server, survey: Survey): Promise<Reply<Of>> {
    const { build, shipment } = this;
    const fields = { ...shipment.fields, digest: build.digest };
    // Only the locked section gives a verdict, and it journals the rejection too.
    if (survey.outcome !== "done") return server.decide(shipment.command, fields);
    const { stream, blocks, changed, size } = prepareUpload(
      build,
      this.signatures,
      survey,
      server.progress,
      this.servers,
    );
    const request = { ...fields, ...size, time: survey.time, upload: true, blocks, hints: this.hints };
    const reply = await server.decide(shipment.command, request, stream);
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
