import type { Job } from "../gitlab/job.ts";
import type { Fleet } from "../protocol/fleet.ts";
import type { Binding } from "../protocol/request.ts";

/** What every command that works on a root is given. */
export interface RootOptions {
  /** Checks the targets and the credentials. Whoever gives this closes the servers after the command. */
  connect: () => Promise<Fleet>;
  binding: Binding;
  job: Job;
}
