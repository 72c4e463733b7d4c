import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sampleOf } from "../rig/breadth.ts";
import { runScript } from "../rig/script.ts";
import { scenarios, setUp } from "./scenarios.ts";

// Before each command, every process of the script asks for one byte. When there is none, all of them are killed.
const prelude = `exec 30<&3 3<&-; set -T; trap 'echo >&30; read -r -N 1 -u 30 step || kill -KILL 0' DEBUG`;

/** By default a step is skipped if the root is as it was at the step before, since a kill there leaves the same. */
const everyStep = Boolean(process.env.TEST_EVERY_STEP);

const names = sampleOf(Object.keys(scenarios), /^(publish|rollback)$/);

test.for(names)("%s can be killed at every step", { timeout: 3_600_000 }, async (name) => {
  const { site, input, rewind, expectRecoverable } = await setUp(scenarios[name]);
  const { steps, total } = await findSteps(site, input);
  const states = [];
  for (const step of steps) {
    rewind();
    await runScript(input, { prelude, control: (socket) => socket.resume().end(".".repeat(step)) });
    states.push(
      await expectRecoverable().catch((error) => {
        throw new Error(`Killed at step ${step}`, { cause: error });
      }),
    );
  }
  console.info(`${name}: killed at ${steps.length} of ${total} steps, leaving ${[...new Set(states)].join(", ")}`);
  expect(states).toContain(name.startsWith("init") ? "uninitialised" : "interrupted");
  expect(states.at(-1)).toBe("settled");
});

async function findSteps(site, input) {
  const steps = [];
  let total = 0;
  let last: string;
  const control = (socket) =>
    socket.on("data", (asked) => {
      const now = fingerprint(site.root);
      if (now !== last) steps.push(total);
      last = now;
      total += asked.length;
      socket.write(asked);
    });
  await runScript(input, { prelude, control });
  return { total, steps: everyStep ? [...Array(total).keys()] : steps };
}

/** A release is only ever renamed, an upload is private, and spare files are all alike, so none is looked into. */
function fingerprint(path) {
  try {
    if (/\/\.pawl\/(uploads|reserve)$/.test(path)) return readdirSync(path).length > 0;
    const stats = lstatSync(path);
    if (!stats.isDirectory() || /\/releases\/[^.][^/]*$/.test(path)) return `${stats.ino} ${stats.size}`;
    return `(${readdirSync(path).map((name) => `${name} ${fingerprint(join(path, name))}`)})`;
  } catch {
    return "gone";
  }
}
