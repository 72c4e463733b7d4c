import { statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isWide } from "../rig/breadth.ts";
import { makeSite } from "../rig/pawl.ts";
import { readTree } from "../rig/tree.ts";

// Few names and contents, so that two trees share, swap and rename files, and a name changes its kind.
const paragraph = (seed) => Array.from({ length: 4000 }, (_, index) => (seed * 7919 + index) ** 2).join(" ");
const text = fc.oneof(
  fc.constantFrom("", "a", "b"),
  fc
    .array(fc.integer({ min: 1, max: 5 }), { minLength: 3, maxLength: 6 })
    .map((seeds) => seeds.map(paragraph).join("\n")),
);
const entry = fc.oneof(
  { weight: 4, arbitrary: text },
  text.map((executable) => ({ executable })),
  fc.constantFrom({ link: "a.html" }, { link: "b.js" }, {}),
);
const path = fc
  .array(fc.constantFrom("a.html", "b.js", "c"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const tree = fc.array(fc.tuple(path, entry), { minLength: 2, maxLength: 10 }).map((entries) => ({
  "index.html": "front",
  ...Object.fromEntries(entries.filter(([name]) => !entries.some(([other]) => other.startsWith(`${name}/`)))),
}));

test("the served tree equals the build, unchanged files are shared, and earlier releases stay as they were", async () => {
  const property = fc.asyncProperty(fc.array(tree, { minLength: 4, maxLength: 4 }), async (trees) => {
    const site = await makeSite();
    const releases = [];
    for (const [index, build] of trees.entries()) {
      const result = await site.publish(index + 1, build);
      expect(result).toMatchObject({ outcome: "accepted", stderr: expect.not.stringContaining("warning") });
      releases.push(site.path("releases", result.release));
      expect(releases.map((release) => readTree(release))).toEqual(trees.slice(0, index + 1));
      for (const [name, content] of Object.entries(index > 0 ? build : {})) {
        if (typeof content !== "string" || content !== trees[index - 1][name]) continue;
        expect(statSync(`${releases[index]}/${name}`).ino).toBe(statSync(`${releases[index - 1]}/${name}`).ino);
      }
    }
  });
  await fc.assert(property, { seed: 4, numRuns: isWide ? 15 : 4 });
});
