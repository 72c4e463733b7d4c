import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../base/log.ts";
import { OutcomeError } from "../base/outcome.ts";
import { errorText } from "../base/text.ts";
import { whoOf } from "../cli/identity.ts";
import { required, type Settings } from "../cli/settings.ts";
import { diagnose, isPassing, lastWords } from "../connection/diagnose.ts";
import { type Route, routeOf } from "../connection/launch.ts";
import { Session, SessionEnded } from "../connection/session.ts";
import { pendingDecision } from "./pending.ts";
import { parseReply, type Reply } from "./reply.ts";
import { encodeRequest, type Request } from "./wire.ts";

export type Upload = AsyncIterable<Buffer | string>;

const retryDelays: readonly number[] = [500, 1500];
// Hashing and syncing the largest release on a slow disk is silent for a long time.
const workSeconds: number = 1800;

/** Runs `use` with a server that connects when first asked, and ends the connection afterwards. */
export async function withServer<Value>(settings: Settings, use: (server: Server) => Promise<Value>): Promise<Value> {
  const server = new Server(settings, routeOf(required(settings.target, "target"), settings));
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}

export class Server {
  private session: Session | undefined;
  private closed: boolean = false;

  constructor(
    private readonly settings: Settings,
    readonly route: Route,
  ) {}

  get bytesSent(): number {
    return this.session?.bytesSent ?? 0;
  }

  /** For a request that changes nothing that matters, so that a lost reply is a plain failure. */
  async ask(request: Request): Promise<Reply> {
    try {
      return await this.exchange(request);
    } catch (error) {
      if (!(error instanceof SessionEnded)) throw error;
      const message = `The connection was lost.${lastWords(error.ending)}\nThe site did not change. It is safe to try again.`;
      throw new OutcomeError("failed", message, "connection");
    }
  }

  /** For a request that may change the root. If its reply is lost, the journal gives the true outcome. */
  async decide(request: Request, upload?: Upload): Promise<Reply> {
    const op = randomBytes(16).toString("hex");
    const full = { ...request, op, who: whoOf(this.settings) };
    if (request.dry_run) return this.ask(full);
    let whole = upload === undefined;
    const tracked = async function* (): Upload {
      yield* upload ?? [];
      whole = pendingDecision.sent = true;
    };
    pendingDecision.sent ||= whole;
    try {
      return { ...(await this.exchange(full, upload && tracked)), op };
    } catch (error) {
      if (!(error instanceof SessionEnded)) throw error;
      const loss = `The connection was lost${whole ? "" : " during the upload"}.${lastWords(error.ending)}`;
      if (!whole) throw new OutcomeError("failed", `${loss}\nThe site did not change. It is safe to try again.`);
      log.warn(`${loss}\nReconnecting to learn the outcome.`);
      return { ...(await this.resolve(full)), op };
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.session?.close();
  }

  private async resolve({ op, page, web_root }: Request): Promise<Reply> {
    let why: string;
    try {
      const reply = await this.exchange({ command: "resolve", op, page, web_root });
      if (!reply.fatal) return reply;
      why = reply.outcome === "busy" ? "the lock was not free in time" : `the server failed${reply.stderr}`;
    } catch (error) {
      why = error instanceof OutcomeError ? "the server could not be reached" : errorText(error);
    }
    throw new OutcomeError(
      "unknown",
      `The reply was lost, and so was the attempt to reconnect: ${why}.\nThe site may have changed. Run pawl status to see; a retry is safe too.`,
    );
  }

  /** Connects if need be. Throws SessionEnded only if the script may have seen the request. */
  private async exchange(request: Request, upload?: () => Upload): Promise<Reply> {
    const { lockTimeout, hookTimeout, job } = this.settings;
    for (let attempt = 0; ; attempt++) {
      this.session ??= new Session(this.route, workSeconds + 2 * (lockTimeout + hookTimeout));
      try {
        return await this.converse(
          this.session,
          { ...request, lock_timeout: lockTimeout, hook_timeout: hookTimeout },
          upload,
        );
      } catch (error) {
        this.session?.stop();
        this.session = undefined;
        if (!(error instanceof SessionEnded) || error.ending.started) throw error;
        // An upload can be read only once.
        const delay = upload ? undefined : retryDelays[attempt];
        if (this.closed || delay === undefined || !isPassing(error.ending))
          throw diagnose(error.ending, this.route, job.pipelineId !== undefined);
        log.warn(`Could not connect; trying again.${lastWords(error.ending)}`);
        await sleep(delay);
      }
    }
  }

  private async converse(session: Session, request: Request, upload?: () => Upload): Promise<Reply> {
    void session.send(encodeRequest(request));
    for await (const chunk of upload?.() ?? []) {
      if (!(await session.send(chunk))) break;
    }
    const reply = parseReply(await session.nextReply());
    if (reply && !reply.fatal) return reply;
    if (!reply) session.stop("The server's reply made no sense.");
    const ending = await session.finish();
    this.session = undefined;
    if (!reply) throw new SessionEnded({ ...ending, started: true });
    return { ...reply, stderr: lastWords(ending) };
  }
}
