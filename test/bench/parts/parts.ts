import { timeCommands } from "./commands.ts";
import { timeHook } from "./hook.ts";
import { timeJobs } from "./job.ts";
import { timeLock } from "./lock.ts";
import { runWithLittleMemory } from "./memory.ts";
import { timePreviews } from "./previews.ts";
import { timePublishing } from "./publish.ts";
import { timeServers } from "./servers.ts";

/** What can be measured on a site, in the order that it runs. */
export const SITE_PARTS = {
  publish: { run: timePublishing },
  commands: { run: timeCommands },
  job: { run: timeJobs, needsRoot: true },
  hook: { run: timeHook },
  previews: { run: timePreviews },
  servers: { run: timeServers, needsRoot: true },
  lock: { run: timeLock },
  memory: { run: runWithLittleMemory, needsRoot: true },
};
