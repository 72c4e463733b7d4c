import prettyBytes from "pretty-bytes";
import { isLogJson, log } from "./log.ts";

const barWidth: number = 30;

/**
 * A bar on a terminal. Elsewhere a line every few seconds, in a collapsible section of GitLab's log.
 * Tasks that run at once may share it: it shows their sum, from the first `begin` to the last `end`.
 */
export class Progress {
  private readonly hasBar: boolean = process.stderr.isTTY && !isLogJson();
  private readonly interval: number = this.hasBar ? 100 : 3000;
  private tasks: number = 0;
  private total: number = 0;
  private done: number = 0;
  private next: number = 0;

  constructor(private readonly title: string) {}

  /** Call `end` in a `finally`, or an error would be printed inside the collapsed section. */
  begin(files: readonly { size: number }[]): void {
    for (const { size } of files) this.total += size;
    if (this.tasks++ > 0) return;
    this.next = performance.now() + this.interval;
    this.section("start", `[collapsed=true]\r\x1b[0K${this.title} (${prettyBytes(this.total)})\n`);
  }

  advance(bytes: number): void {
    this.done += bytes;
    if (performance.now() < this.next) return;
    this.next = performance.now() + this.interval;
    const amount = `${prettyBytes(this.done)} of ${prettyBytes(this.total)}`;
    const filled = "#".repeat(Math.floor((barWidth * this.done) / (this.total || 1)));
    if (this.hasBar) process.stderr.write(`\r\x1b[K${this.title} [${filled.padEnd(barWidth)}] ${amount}`);
    else log.info(`${this.title}: ${amount}`, { event: "progress", done: this.done, total: this.total });
  }

  end(): void {
    if (--this.tasks > 0) return;
    this.total = 0;
    this.done = 0;
    if (this.hasBar) process.stderr.write("\r\x1b[K");
    this.section("end", "\r\x1b[0K\n");
  }

  private section(edge: "start" | "end", rest: string): void {
    if (process.env.GITLAB_CI !== "true" || process.stderr.isTTY || isLogJson()) return;
    const name = `pawl_${this.title.toLowerCase().replaceAll(" ", "_")}`;
    process.stderr.write(`\x1b[0Ksection_${edge}:${Math.floor(Date.now() / 1000)}:${name}${rest}`);
  }
}
