import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { Log } from "../base/log.ts";
import { OutcomeError, type Subject } from "../base/outcome.ts";
import type { Progress } from "../base/progress.ts";
import { errorText } from "../base/text.ts";
import { diagnose, isPassing, lastWords } from "../connection/diagnose.ts";
import { type Route, type RouteOptions, routeOf } from "../connection/launch.ts";
import { emptyReply, parseReply, parseUpkeep, type Reply, type Upkeep } from "./reply.ts";
import type { Decisions, Kind, Questions, Sent } from "./request.ts";
import { Session, SessionEnded } from "./session.ts";
import { encodeRequest } from "./wire.ts";

export type Upload = AsyncIterable<Buffer | string>;

/** How to reach a server and speak to it. Many servers can share one set. */
export interface ConnectionOptions extends RouteOptions {
  lockTimeout: number;
  hookTimeout: number;
  /** The preview that every request is about. */
  preview?: string | undefined;
  /** Who acts, for the journal. */
  who: string;
  inCi: boolean;
}

/** What the servers of one command share. */
interface Shared {
  /** Shows their uploads. */
  progress: Progress;
  /** Limits how many log in at once. */
  logins: LimitFunction;
}

type Request<Of extends Kind> = Sent & { command: Of };

/** A request, and what goes over the wire for it: itself, or the question of what became of it. */
interface Exchange<Of extends Kind> {
  request: Request<Of>;
  wire: string;
  upload?: Upload;
}

const retryDelays: readonly number[] = [500, 1500];

/** One root on one machine. It connects when first asked, and all that is logged about it goes through it. */
export class Server {
  readonly route: Route;
  /** What the log calls it, among several. */
  name: string;
  log: Log;
  /** What a message about it alone can speak of. */
  subject: Subject = "The site";
  /** Whether a request that can change the root has left, so that a signal or a crash is reported truthfully. */
  mayHaveChanged: boolean = false;
  private session: Session | undefined;
  private closed: boolean = false;
  /** A session takes one request at a time. */
  private readonly inTurn: LimitFunction = pLimit(1);

  constructor(
    readonly target: string,
    readonly options: ConnectionOptions,
    private readonly shared: Shared,
  ) {
    this.route = routeOf(target, options);
    this.name = target;
    this.log = new Log({ server: target });
  }

  nameAmongSeveral(name: string): void {
    this.name = name;
    this.subject = "This server";
    this.log = new Log({ server: this.target, name });
  }

  get progress(): Progress {
    return this.shared.progress;
  }

  get bytesSent(): number {
    return this.session?.bytesSent ?? 0;
  }

  /** Whether the key runs an installed script that is not this client's own. */
  get hasOtherScript(): boolean {
    return this.session?.hasOtherScript ?? false;
  }

  /** What the server found while it tidied up after a decision. Undefined if it had nothing to say, or was cut off. */
  async awaitUpkeep(): Promise<Upkeep | undefined> {
    const frames = await this.session?.takeUpkeep();
    return frames && parseUpkeep(frames);
  }

  ask<Of extends keyof Questions>(command: Of, fields: Questions[Of]): Promise<Reply<Of>> {
    return this.inTurn(() => this.askHarmless({ ...fields, ...this.constants, command }));
  }

  decide<Of extends keyof Decisions>(command: Of, fields: Decisions[Of], upload?: Upload): Promise<Reply<Of>> {
    const op = randomBytes(16).toString("hex");
    const request: Request<Of> = { ...fields, ...this.constants, command, op, who: this.options.who };
    const isHarmless = request.dry_run || request.hold;
    return this.inTurn(() => (isHarmless ? this.askHarmless(request, upload) : this.askInEarnest(request, upload)));
  }

  /** Throws if the connection has ended since the last reply. */
  requireConnection(): void {
    if (!this.session?.over) return;
    const message = `The connection was lost while it waited for the other servers.\n${this.safeToRetry}`;
    throw new OutcomeError("failed", message, "connection");
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.session?.close();
  }

  /** What each of its requests says. */
  get constants(): Pick<Sent, "lock_timeout" | "hook_timeout" | "preview"> {
    const { lockTimeout, hookTimeout, preview } = this.options;
    return { lock_timeout: lockTimeout, hook_timeout: hookTimeout, preview };
  }

  private get safeToRetry(): string {
    return `${this.subject} did not change. It is safe to try again.`;
  }

  private async askHarmless<Of extends Kind>(request: Request<Of>, upload?: Upload): Promise<Reply<Of>> {
    try {
      return await this.exchange({ request, wire: encodeRequest(request), upload });
    } catch (error) {
      if (!(error instanceof SessionEnded)) throw error;
      const message = `The connection was lost.${lastWords(error.ending)}\n${this.safeToRetry}`;
      throw new OutcomeError("failed", message, "connection");
    }
  }

  /** If the reply is lost, the journal gives the true outcome. */
  private async askInEarnest<Of extends Kind>(request: Request<Of>, upload?: Upload): Promise<Reply<Of>> {
    let whole = false;
    const markWhole = (): void => {
      whole = this.mayHaveChanged = true;
    };
    if (!upload) markWhole();
    try {
      return await this.exchange({ request, wire: encodeRequest(request), upload: upload && atEnd(upload, markWhole) });
    } catch (error) {
      if (!(error instanceof SessionEnded)) throw error;
      const loss = `The connection was lost${whole ? "" : " during the upload"}.${lastWords(error.ending)}`;
      if (!whole) throw new OutcomeError("failed", `${loss}\n${this.safeToRetry}`);
      this.log.warn(`${loss}\nReconnecting to learn the outcome.`, { event: "reply-lost", op: request.op });
      return this.resolve(request);
    }
  }

  /** Asks what became of a request whose reply was lost. */
  private async resolve<Of extends Kind>(request: Request<Of>): Promise<Reply<Of>> {
    const { op, page, web_root, who, reason } = request;
    const question = { command: "resolve", op, page, web_root, who, reason, ...this.constants };
    let why: string;
    try {
      const reply = await this.exchange({ request, wire: encodeRequest(question) });
      if (!reply.fatal) return reply;
      why = reply.outcome === "busy" ? "the lock was not free in time" : `the server failed${reply.stderr}`;
    } catch (error) {
      why = error instanceof OutcomeError ? "the server could not be reached" : errorText(error);
    }
    throw new OutcomeError(
      "unknown",
      `The reply was lost, and so was the attempt to reconnect: ${why}.\n${this.subject} may have changed. Run pawl status to see; a retry is safe too.`,
    );
  }

  /** Connects if need be. Throws SessionEnded only if the script may have seen the request. */
  private async exchange<Of extends Kind>(exchange: Exchange<Of>): Promise<Reply<Of>> {
    for (let attempt = 0; ; attempt++) {
      this.session ??= await this.startSession();
      try {
        return await this.converse(this.session, exchange);
      } catch (error) {
        this.session?.stop();
        this.session = undefined;
        if (!(error instanceof SessionEnded) || error.ending.started) throw error;
        // An upload can be read only once.
        const delay = exchange.upload ? undefined : retryDelays[attempt];
        if (this.closed || delay === undefined || !isPassing(error.ending)) {
          throw diagnose(error.ending, this.route, this.options.inCi, this.subject);
        }
        this.log.warn(`Could not connect; trying again.${lastWords(error.ending)}`, { event: "reconnect", attempt });
        await sleep(delay);
      }
    }
  }

  /** Gives the session as soon as it has its turn, and keeps the turn until the login is over. */
  private startSession(): Promise<Session> {
    return new Promise((resolve: (session: Session) => void, reject: (error: unknown) => void): void => {
      const logIn = (): Promise<void> => {
        if (this.closed) throw new Error("pawl has stopped");
        const session = new Session(this.route, this.options, this.log);
        resolve(session);
        return session.loggedIn();
      };
      this.shared.logins(logIn).catch(reject);
    });
  }

  private async converse<Of extends Kind>(
    session: Session,
    { request, wire, upload }: Exchange<Of>,
  ): Promise<Reply<Of>> {
    void session.send(wire);
    // zod's first parse takes some milliseconds, which cost nothing while the server is waited for.
    if (!upload) emptyReply("failed", request);
    for await (const chunk of upload ?? []) {
      if (!(await session.send(chunk))) break;
    }
    const reply = parseReply(await session.nextReply(), request);
    if (reply && !reply.fatal) return reply;
    if (!reply) session.stop("The server's reply made no sense.");
    const ending = await session.finish();
    this.session = undefined;
    if (!reply) throw new SessionEnded({ ...ending, started: true });
    return { ...reply, stderr: lastWords(ending) };
  }
}

async function* atEnd(upload: Upload, onEnd: () => void): Upload {
  yield* upload;
  onEnd();
}
