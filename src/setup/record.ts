import { log } from "../base/log.ts";
import type { Outcome } from "../base/outcome.ts";

/** What one run of setup has changed, and what it leaves to the user. In a dry run, changes are only listed. */
export class SetupRecord {
  readonly changes: string[] = [];
  readonly left: string[] = [];
  /** Not `done` once a step that was asked for could not be taken. */
  outcome: Outcome = "done";

  constructor(readonly isDryRun: boolean) {}

  /** Says what it is about to do, and does it. */
  async change(place: string, what: string, act: () => unknown): Promise<void> {
    const sentence = `${place}: ${what}`;
    // A dry run finds the same thing missing each time that it looks.
    if (this.isDryRun && this.changes.includes(sentence)) return;
    log.info(`${this.isDryRun ? "(dry run) " : ""}${sentence}`, { event: "setup-change" });
    if (!this.isDryRun) await act();
    this.changes.push(sentence);
  }

  leave(step: string, outcome: Outcome = "done"): void {
    if (!this.left.includes(step)) this.left.push(step);
    if (this.outcome === "done") this.outcome = outcome;
  }
}
