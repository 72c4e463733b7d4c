import { expect, test } from "vitest";
import { allCauses } from "../../src/protocol/causes.ts";
import { startPawl } from "../rig/pawl.ts";

const waysToGiveCause = [
  /\b(?:verdict|abort) '?[a-z-]+'? ([a-z][a-z-]*)/g,
  /(?<![\w-])fail ([a-z][a-z-]*)/g,
  /\bobjection=([a-z][a-z-]*)/g,
  // A root that is not settled is blocked, with its state as the cause.
  /\bstate=(?!settled)([a-z]+)/g,
];

test("the client knows exactly the causes that the script gives", async () => {
  const { stdout: script } = await startPawl(["server-script"]);
  const given = waysToGiveCause.flatMap((way) => Array.from(script.matchAll(way), ([, cause]) => cause));
  expect(allCauses.toSorted()).toEqual([...new Set(given)].sort());
});
