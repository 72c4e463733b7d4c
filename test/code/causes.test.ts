import { expect, test } from "vitest";
import { allCauses } from "../../src/protocol/causes.ts";
import { notes } from "../../src/protocol/notes.ts";
import { startPawl } from "../rig/pawl.ts";

const waysToGiveCause = [
  /\b(?:verdict|abort) '?[a-z-]+'? ([a-z][a-z-]*)/g,
  /(?<![\w-])fail ([a-z][a-z-]*)/g,
  /\bobject ([a-z][a-z-]*)/g,
];

test("the client knows exactly the causes that the script gives", async () => {
  const { stdout: script } = await startPawl(["server-script"]);
  const given = waysToGiveCause.flatMap((way) => Array.from(script.matchAll(way), ([, cause]) => cause));
  expect(allCauses.toSorted()).toEqual([...new Set(given)].sort());
});

test("and exactly its notes", async () => {
  const { stdout: script } = await startPawl(["server-script"]);
  const given = Array.from(script.matchAll(/\bnote ([a-z][a-z-]*)/g), ([, kind]) => kind);
  expect(Object.keys(notes).sort()).toEqual([...new Set(given)].sort());
});
