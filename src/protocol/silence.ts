import type { Log } from "../base/log.ts";

export interface SilenceLimits {
  connectTimeout: number;
  hookTimeout: number;
}

interface Step {
  /** What the log says that pawl waits for. */
  awaited: string;
  /** How many seconds of silence it explains. */
  allowed: number;
}

const awaited: Record<string, string> = {
  lock: "the lock",
  "before-switch": "the before-switch hook",
  "after-switch": "the after-switch hook",
  inspect: "the server to check a release's files",
  assemble: "the server to put the release together",
  flush: "the server's disk to write everything out",
  retire: "the server to make room",
  measure: "the server to measure what it has rescued",
};
// The pace of a very slow disk, and the time for work whose size nobody knows.
const slowest = { bytesPerSecond: 1e6, entriesPerSecond: 50, unknownSeconds: 1800 } as const;

/** Watches a script that owes an answer. It says what is being waited for, and gives up on unexplained silence. */
export class SilenceWatch {
  private step: Step;
  private stepSince: number = 0;
  private heardAt: number = 0;
  private sentAt: number = 0;
  private toldAt: number = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly limits: SilenceLimits,
    private readonly log: Log,
    private readonly giveUp: (why: string) => void,
  ) {
    this.step = this.stepOf("");
  }

  start(): void {
    if (this.timer) return;
    this.heardAt = this.stepSince = now();
    this.timer = setInterval((): void => this.check(), 500);
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  heard(): void {
    this.heardAt = now();
  }

  sent(): void {
    this.sentAt = now();
  }

  /** Takes the script's "STEP [BYTES ENTRIES]", or "" once it has answered. */
  announce(announcement: string): void {
    const step = this.stepOf(announcement);
    if (step.awaited !== this.step.awaited) this.stepSince = now();
    this.step = step;
  }

  private check(): void {
    const { awaited, allowed } = this.step;
    const silent = now() - Math.max(this.heardAt, this.sentAt);
    const since = Math.max(this.stepSince, this.sentAt);
    if (silent > allowed) {
      this.stop();
      this.giveUp(`No answer came for ${Math.round(silent)} seconds, while waiting for ${awaited}.`);
    } else if (now() - Math.max(since, this.toldAt) > Math.min(10, this.limits.connectTimeout)) {
      this.toldAt = now();
      const seconds = Math.round(now() - since);
      this.log.info(`Waiting for ${awaited} (${seconds} s).`, { event: "waiting", awaited, seconds });
    }
  }

  private stepOf(announcement: string): Step {
    const { connectTimeout, hookTimeout } = this.limits;
    const [name = "", bytes = "0", entries = "0"] = announcement.split(" ");
    const work = Number(bytes) / slowest.bytesPerSecond + Number(entries) / slowest.entriesPerSecond;
    // The script renews its word every 5 s while it waits for the lock. A flush also writes other programs' data.
    const own = name.endsWith("-switch") ? hookTimeout + 2 : ({ lock: 5, flush: 20 * connectTimeout }[name] ?? 0);
    return {
      awaited: awaited[name] ?? "the server script",
      allowed: (name ? 4 : 2) * connectTimeout + own + (Number.isNaN(work) ? slowest.unknownSeconds : work),
    };
  }
}

function now(): number {
  return performance.now() / 1000;
}
