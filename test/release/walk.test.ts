import { expect, onTestFinished, test } from "vitest";
import { Refusals } from "../../src/release/refusals.ts";
import { limits, walk } from "../../src/release/walk.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const everything = { isExcluded: () => false, isAllowed: () => false };

test("entries count toward the limit wherever they lie", async () => {
  const { entries } = limits;
  onTestFinished(() => void Object.assign(limits, { entries }));
  const dir = writeTree(scratch(), { "a/1": "", "a/2": "", "b/c/3": "", link: { link: "a" } });
  limits.entries = 7;
  expect((await walk(dir, everything, new Refusals())).files).toHaveLength(3);
  limits.entries = 6;
  await expect(walk(dir, everything, new Refusals())).rejects.toMatchObject({
    outcome: "invalid",
    message: expect.stringContaining("6 files"),
  });
});
