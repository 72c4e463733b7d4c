import { Progress } from "../base/progress.ts";
import type { ConnectionOptions, Server } from "./server.ts";

/** The servers that one run of pawl has opened. */
export class Servers {
  private readonly opened: Server[] = [];
  private readonly progress: Progress = new Progress("Uploading");

  get mayHaveChanged(): boolean {
    return this.opened.some((server: Server): boolean => server.mayHaveChanged);
  }

  async open(target: string, options: ConnectionOptions): Promise<Server> {
    // Loaded on demand, for the commands that need no server.
    const { Server } = await import("./server.ts");
    const server = new Server(target, options, this.progress);
    this.opened.push(server);
    return server;
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.map((server: Server): Promise<void> => server.close()));
  }
}
