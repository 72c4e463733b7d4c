import type { Job } from "../gitlab/job.ts";
import type { Binding } from "../protocol/request.ts";
import type { Server } from "../protocol/server.ts";

/** What every command that works on a root is given. */
export interface RootOptions {
  /** Checks the target and the credentials. Whoever gives this closes the server after the command. */
  connect: () => Promise<Server>;
  binding: Binding;
  job: Job;
}
