import { randomBytes } from "node:crypto";
import { execa, type ResultPromise } from "execa";
import type { Exit } from "../connection/diagnose.ts";
import { type Launch, prepareLaunch, type Route } from "../connection/launch.ts";
import { serverScript } from "./script.ts";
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

const processOptions = { buffer: false, reject: false, extendEnv: false, forceKillAfterDelay: 1000 } as const;

/** One run of the server script, through ssh or on this machine. */
export class Session {
  bytesSent: number = 0;
  private readonly token: string = randomBytes(16).toString("hex");
  private readonly reader: FrameReader = new FrameReader(this.token);
  private readonly launch: Launch;
  private readonly child: ResultPromise<typeof processOptions>;
  private readonly replies: Frames[] = [];
  private readonly ended: Promise<Ending>;
  private frames: Frames = new Map();
  private wake: () => void = () => {};
  private watchdog: NodeJS.Timeout;
  private greeted: boolean = false;
  private authenticated: boolean = false;
  private stderr: string = "";
  private over: boolean = false;

  /** `patience` is how many seconds the running script may stay silent. */
  constructor(
    private readonly route: Route,
    private readonly patience: number,
    private readonly onHook: (report: string) => void,
  ) {
    this.launch = prepareLaunch(route);
    const { file, args, cwd } = this.launch;
    this.child = execa(file, args, { ...processOptions, cwd, env: withoutSecrets(process.env) });
    this.watchdog = this.watch(route.timeout * 2);
    this.child.stdin.on("error", (): void => {});
    this.child.stdout.on("data", (chunk: Buffer): void => this.receive(chunk));
    this.child.stderr.setEncoding("utf8").on("data", (text: string): void => {
      this.authenticated ||= (this.stderr + text).includes("Authenticated to ");
      this.stderr = (this.stderr + text).slice(-16_384);
    });
    this.ended = this.awaitEnding();
    const hello = encodeRequest({ command: "hello", protocol: protocolVersion, token: this.token, root: route.root });
    void this.send(`${Buffer.byteLength(serverScript)}\n${serverScript}${hello}`);
  }

  /** Resolves to false once the server no longer listens. */
  async send(data: Buffer | string): Promise<boolean> {
    if (this.over) return false;
    this.bytesSent += Buffer.byteLength(data);
    this.watchdog.refresh();
    return new Promise((resolve: (sent: boolean) => void): void => {
      this.child.stdin.write(data, (error?: Error | null): void => resolve(!error));
    });
  }

  async nextReply(): Promise<Frames> {
    while (this.replies.length === 0 && !this.over) {
      await new Promise<void>((resolve: () => void): void => {
        this.wake = resolve;
      });
    }
    const reply = this.replies.shift();
    if (reply) return reply;
    throw new SessionEnded(await this.ended);
  }

  /** Lets the script end, and waits for that. */
  async finish(): Promise<Ending> {
    this.child.stdin.end();
    return this.ended;
  }

  /** A remote script tidies up alone. A local one might be ended with the job, so it is waited for. */
  async close(): Promise<void> {
    if (this.route.host) this.stop();
    else await this.finish();
  }

  stop(why?: string): void {
    if (why) this.stderr += `\n${why}\n`;
    this.child.kill();
  }

  private receive(chunk: Buffer): void {
    this.watchdog.refresh();
    for (const [key, value] of this.reader.push(chunk)) {
      if (key === "hello") {
        this.greeted = true;
        this.launch.cleanUp();
        clearTimeout(this.watchdog);
        this.watchdog = this.watch(this.patience);
      } else if (key === "hook") {
        this.onHook(value.toString());
      } else if (key === "end") {
        this.replies.push(this.frames);
        this.frames = new Map();
        this.wake();
      } else if (!this.frames.get(key)?.push(value)) {
        this.frames.set(key, [value]);
      }
    }
    if (this.reader.problem) this.stop(this.reader.problem);
  }

  private watch(seconds: number): NodeJS.Timeout {
    return setTimeout((): void => {
      const isStuckInLogin = this.authenticated && !this.greeted;
      const hint = isStuckInLogin ? " The login worked: an rc file may wait for input, or start another shell." : "";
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
    clearTimeout(this.watchdog);
    this.launch.cleanUp();
    this.over = true;
    this.wake();
    // Without a greeting, only ssh's own failure after the login leaves it open whether the script ran.
    const started = this.greeted || (this.authenticated && (exitCode ?? 255) === 255);
    const stderr = code === "ENOENT" ? `${this.launch.file} is not installed on this machine.` : this.stderr;
    return { started, greeted: this.greeted, exitCode, stderr: stderr.split(this.token).at(-1) ?? "" };
  }
}

function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]): boolean => !/^(PAWL_|CI_JOB_TOKEN$)/.test(name)));
}
