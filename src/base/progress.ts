import prettyBytes from "pretty-bytes";
import { log } from "./log.ts";

const barWidth: number = 30;

/** A bar on a terminal. Elsewhere a line every few seconds, in a collapsible section of GitLab's log. */
export class Progress {
  private readonly total: number;
  private readonly interval: number = process.stderr.isTTY ? 100 : 3000;
  private done: number = 0;
  private next: number = performance.now() + this.interval;

  constructor(
    private readonly title: string,
    files: readonly { size: number }[],
  ) {
    this.total = files.reduce((sum: number, file: { size: number }): number => sum + file.size, 0);
    this.section("start", `[collapsed=true]\r\x1b[0K${title} (${prettyBytes(this.total)})\n`);
  }

  advance(bytes: number): void {
    this.done += bytes;
    if (performance.now() < this.next) return;
    this.next = performance.now() + this.interval;
    const amount = `${prettyBytes(this.done)} of ${prettyBytes(this.total)}`;
    const filled = "#".repeat(Math.floor((barWidth * this.done) / (this.total || 1)));
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${this.title} [${filled.padEnd(barWidth)}] ${amount}`);
    else log.info(`${this.title}: ${amount}`);
  }

  end(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
    this.section("end", "\r\x1b[0K\n");
  }

  private section(edge: "start" | "end", rest: string): void {
    if (process.env.GITLAB_CI !== "true" || process.stderr.isTTY) return;
    const name = `pawl_${this.title.toLowerCase().replaceAll(" ", "_")}`;
    process.stderr.write(`\x1b[0Ksection_${edge}:${Math.floor(Date.now() / 1000)}:${name}${rest}`);
  }
}
