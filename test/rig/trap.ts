import { chmodSync, existsSync, mkdtempSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { until } from "./daemon.ts";
import { scratch } from "./pawl.ts";

/** Places in the server script, as patterns for the command that comes next. */
export const places = {
  "before the upload": "receive_release",
  "before the lock": "@(offer_release|settle\\ *)",
  "at the lock": "try_lock\\ *",
  "before the intent": "write_intent",
  "after the intent": "write_counter",
  "after the counter": "write_link",
  "after the link": "read_back",
  "before the result": "write_result",
  "before the reply": "send_facts",
};

/** Stops or kills the real script at a place. `env` must reach it: in a local site's env, or in sshd's. */
export function makeTrap() {
  const dir = scratch();
  const file = join(dir, "env");
  writeFileSync(file, "");

  /** The first script to get there, in a request that may write, sends itself the signal. */
  const arm = (place, signal) => {
    const mark = join(mkdtempSync(join(dir, "hit-")), "pid");
    chmodSync(dirname(mark), 0o777);
    const fire = `(set -C; echo $$ >${mark}) 2>/dev/null && kill -${signal} $$`;
    const test = `$BASH_COMMAND == ${places[place]} && \${request[op]-}`;
    writeFileSync(file, `declare -A request; set -T; trap 'if [[ ${test} ]]; then ${fire}; fi' DEBUG\n`);
    return () => existsSync(mark) && Number(readFileSync(mark, "utf8"));
  };
  const disarm = () => writeFileSync(file, "");

  return {
    env: { BASH_ENV: file, SHLVL: "1" },
    /** Gives the result of `run`, whose script is killed if it gets to the place. */
    async kill(place, run) {
      arm(place, "KILL");
      return run().finally(disarm);
    },
    /** Starts `run`, and waits until its script has stopped at the place. */
    async stop(place, run) {
      const hit = arm(place, "STOP");
      const result = run();
      const pid = await until(hit, `the script to be ${place}`);
      await until(() => stateOf(pid) === "T", "the script to stop");
      disarm();
      const ended = () => until(() => [undefined, "Z"].includes(stateOf(pid)), "the script to end");
      onTestFinished(() => void (stateOf(pid) === "T" && process.kill(pid, "SIGKILL")));
      return { pid, result, ended, resume: () => process.kill(pid, "SIGCONT") };
    },
  };
}

export function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1][0];
  } catch {
    return undefined;
  }
}

/** Publishes on a local site, and kills the script in the middle of the switch. */
export async function interrupt(site, id, place = "after the counter") {
  const trap = makeTrap();
  Object.assign(site.env, trap.env);
  expect(await trap.kill(place, () => site.publish(id))).toMatchObject({ outcome: "unknown", state: "interrupted" });
}

/** Holds the root's lock as another program would. Gives the function that frees it. */
export async function holdLock(site) {
  const holder = execa("flock", [site.path("deploy.lock"), "sh", "-c", "echo held; cat"], { reject: false });
  await new Promise((resolve) => holder.stdout.once("data", resolve));
  const free = async () => {
    holder.stdin.end();
    await holder;
  };
  onTestFinished(free);
  return free;
}

/** Moves `current` as another tool would. */
export function relink(site, target) {
  try {
    unlinkSync(site.path("current"));
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
  symlinkSync(target, site.path("current"));
}
