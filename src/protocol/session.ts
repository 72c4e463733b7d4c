import { randomBytes } from "node:crypto";
import { execa, type ResultPromise } from "execa";
import type { Log } from "../base/log.ts";
import type { Exit } from "../connection/diagnose.ts";
import { type Launch, prepareLaunch, type Route, withoutSecrets } from "../connection/launch.ts";
import { logHook } from "./hook.ts";
import { logNote } from "./notes.ts";
import { framedHead, framedRest, scriptHead, scriptId } from "./script.ts";
import { type SilenceLimits, SilenceWatch } from "./silence.ts";
import { encodeRequest, FrameReader, type Frames, protocolVersion } from "./wire.ts";

/** How a session ended. */
export interface Ending extends Exit {
  /** Whether the server script may have run. */
  started: boolean;
  greeted: boolean;
}

export class SessionEnded extends Error {
  constructor(readonly ending: Ending) {
    super("the connection ended");
  }
}

/** What dd says of an upload's progress. */
const ddReport: RegExp = /\d+\+\d+ records (in|out)\n|\r?\d+ bytes? (\(.*?\) )?copied, .*?\/s */g;
const processOptions = { buffer: false, reject: false, extendEnv: false, forceKillAfterDelay: 1000 } as const;

/** One run of the server script, through ssh or on this machine. */
export class Session {
  bytesSent: number = 0;
  over: boolean = false;
  /** Whether the server runs another script than the one that was sent, as a restricted key can. */
  hasOtherScript: boolean = false;
  private readonly token: string = randomBytes(16).toString("hex");
  private readonly reader: FrameReader = new FrameReader(this.token);
  private readonly launch: Launch;
  private readonly child: ResultPromise<typeof processOptions>;
  private readonly replies: Frames[] = [];
  private readonly ended: Promise<Ending>;
  private frames: Frames = new Map();
  private readonly waiters: (() => void)[] = [];
  private readonly loginTimer: NodeJS.Timeout;
  private readonly silence: SilenceWatch;
  /** What goes out with the first request. */
  private opening: Buffer | undefined;
  private isInUpkeep: boolean = false;
  private upkeep: Frames | undefined;
  private greeted: boolean = false;
  private authenticated: boolean = false;
  private stderr: string = "";

  constructor(
    private readonly route: Route,
    limits: SilenceLimits,
    private readonly log: Log,
  ) {
    this.launch = prepareLaunch(route, scriptHead.length);
    const { file, args, cwd, input = "" } = this.launch;
    this.child = execa(file, args, { ...processOptions, cwd, env: withoutSecrets(process.env) });
    this.loginTimer = this.watchLogin(route.timeout * 2);
    this.silence = new SilenceWatch(limits, log, (why: string): void => this.stop(why));
    this.child.stdin.on("error", (): void => {});
    this.child.stdout.on("data", (chunk: Buffer): void => this.receive(chunk));
    this.child.stderr.setEncoding("utf8").on("data", (text: string): void => this.receiveStderr(text));
    this.ended = this.awaitEnding();
    const hello = encodeRequest({ command: "hello", protocol: protocolVersion, token: this.token, root: route.root });
    this.opening = Buffer.concat([Buffer.from(input), framedHead(), Buffer.from(hello)]);
  }

  /** Resolves to false once the server no longer listens. */
  async send(data: Buffer | string): Promise<boolean> {
    const { opening } = this;
    this.opening = undefined;
    if (opening) return this.write(Buffer.concat([opening, Buffer.from(data)]));
    // The rest of the script follows the first request, and its greeting says whether it is wanted.
    if (!this.greeted) await this.loggedIn();
    return this.write(data);
  }

  private async write(data: Buffer | string): Promise<boolean> {
    if (this.over) return false;
    this.bytesSent += Buffer.byteLength(data);
    this.silence.sent();
    let isSent: boolean | undefined;
    this.child.stdin.write(data, (error?: Error | null): void => {
      isSent = !error;
      this.wake();
    });
    await this.until((): boolean => isSent !== undefined);
    return isSent === true;
  }

  /** Resolves once the script has greeted, or the session has ended. */
  loggedIn(): Promise<void> {
    return this.until((): boolean => this.greeted);
  }

  async nextReply(): Promise<Frames> {
    await this.until((): boolean => this.replies.length > 0);
    const reply = this.replies.shift();
    if (reply) return reply;
    throw new SessionEnded(await this.ended);
  }

  /** Waits for what the script does after a reply, and gives its report once. */
  async takeUpkeep(): Promise<Frames | undefined> {
    await this.until((): boolean => !this.isInUpkeep);
    const { upkeep } = this;
    this.upkeep = undefined;
    return upkeep;
  }

  /** Lets the script end, and waits for that. */
  async finish(): Promise<Ending> {
    this.child.stdin.end();
    return this.ended;
  }

  /** A remote script tidies up alone. A local one might be ended with the job, so it is waited for. */
  async close(): Promise<void> {
    await this.takeUpkeep();
    if (this.route.host) this.stop();
    else await this.finish();
  }

  stop(why?: string): void {
    if (why) this.stderr += `\n${why}\n`;
    this.child.kill();
  }

  /** Silence counts only while the running script is waited for. */
  private async until(isSo: () => boolean): Promise<void> {
    while (!isSo() && !this.over) {
      if (this.greeted) this.silence.start();
      await new Promise<void>((resolve: () => void): void => void this.waiters.push(resolve));
    }
    if (this.waiters.length === 0) this.silence.stop();
  }

  private wake(): void {
    for (const resolve of this.waiters.splice(0)) resolve();
  }

  private receive(chunk: Buffer): void {
    this.silence.heard();
    for (const [key, value] of this.reader.push(chunk)) this.receiveFrame(key, value);
    if (this.reader.problem) this.stop(this.reader.problem);
  }

  /** The script also says there that an upload is still arriving. */
  private receiveStderr(text: string): void {
    this.silence.heard();
    this.authenticated ||= (this.stderr + text).includes("Authenticated to ");
    this.stderr = (this.stderr + text).replace(ddReport, "").slice(-16_384);
  }

  private receiveFrame(key: string, value: Buffer): void {
    if (key === "hello") this.greet();
    else if (key === "incomplete") void this.write(framedRest());
    else if (key === "script") this.hasOtherScript = String(value) !== scriptId;
    else if (key === "step") this.silence.announce(String(value));
    else if (key === "hook") logHook(this.log, String(value));
    else if (key === "note") logNote(this.log, String(value));
    else if (key === "end" || key === "upkeep_end") this.endFrames(key);
    else if (!this.frames.get(key)?.push(value)) this.frames.set(key, [value]);
  }

  private greet(): void {
    this.greeted = true;
    // The server is waiting for the rest of the script, so that goes first.
    setImmediate(this.launch.cleanUp);
    clearTimeout(this.loginTimer);
    this.wake();
  }

  private endFrames(key: "end" | "upkeep_end"): void {
    const { frames } = this;
    this.frames = new Map();
    this.isInUpkeep = frames.has("upkeep");
    // A later request has an upkeep too, with nothing to report.
    if (key === "end") this.replies.push(frames);
    else if (frames.size > 0) this.upkeep = frames;
    this.silence.announce("");
    this.wake();
  }

  private watchLogin(seconds: number): NodeJS.Timeout {
    return setTimeout((): void => {
      const hint = this.authenticated
        ? " The login worked: an rc file may wait for input, or start another shell."
        : "";
      this.stop(`No answer came for ${seconds} seconds.${hint}`);
    }, seconds * 1000);
  }

  private async awaitEnding(): Promise<Ending> {
    // A login script's daemon, or a proxy command, may keep the pipes open after the process has gone.
    this.child.once("exit", (): void => {
      setTimeout((): void => {
        for (const pipe of [this.child.stdin, this.child.stdout, this.child.stderr]) pipe.destroy();
      }, 1000).unref();
    });
    const { exitCode, code } = await this.child;
    clearTimeout(this.loginTimer);
    this.silence.stop();
    this.launch.cleanUp();
    this.over = true;
    this.wake();
    // Without a greeting, only ssh's own failure after the login leaves it open whether the script ran.
    const started = this.greeted || (this.authenticated && (exitCode ?? 255) === 255);
    const stderr = code === "ENOENT" ? `${this.launch.file} is not installed on this machine.` : this.stderr;
    return { started, greeted: this.greeted, exitCode, stderr: stderr.split(this.token).at(-1) ?? "" };
  }
}
