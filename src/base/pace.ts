import { setImmediate as turn } from "node:timers/promises";

/**
 * Synchronous file calls are several times faster than asynchronous ones. Long loops over them
 * `if (pace.due()) await pace.rest()`, so that the connection, the progress and signals are still served.
 */
export class Pace {
  private until: number = performance.now() + 5;

  due(): boolean {
    return performance.now() > this.until;
  }

  async rest(): Promise<void> {
    await turn();
    this.until = performance.now() + 5;
  }
}
