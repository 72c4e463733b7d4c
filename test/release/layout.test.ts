import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findFrontPage } from "../../src/release/front-page.ts";
import { flagsFor, globFor, globMatcher } from "../../src/release/globs.ts";
import { checkFrontPage, checkLayout, writableOf } from "../../src/release/layout.ts";
import { scanBuild } from "../../src/release/scan.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const none = { exclude: [], allow: [], shared: [] };
const scan = (tree, options) => scanBuild(writeTree(scratch(), tree), { ...none, ...options });
const app = {
  "site/public/index.php": "",
  "site/public/files": { link: "../../storage" },
  "storage/logs/.gitignore": "",
  "vendor/acme/storage/Disk.php": "",
  "[id].db": "",
};

test("a directory at a shared path is no collision, and stays in the build", async () => {
  const options = { ...none, shared: ["storage"], webRoot: "site/public" };
  const build = await scan(app, options);
  checkLayout(build, options);
  expect(build.digest).toBe((await scan(app)).digest);
});

test("writable paths may be built, missing, nested, or above a shared path", async () => {
  const writable = ["storage/", "storage", "storage/logs", "new/cache", "site/public/cache"];
  checkLayout(await scan(app), { ...none, webRoot: "site/public", shared: ["storage/app"], writable });
  expect(writableOf({ writable })).toEqual(writable.slice(1));
});

test.for([
  [{ shared: ["[id].db"] }, String.raw`--exclude '/\[id\].db'`],
  [{ shared: ["site/public/files/a"] }, "--exclude /site/public/files"],
  [{ shared: ["site/"], webRoot: "site/public" }, "holds the web root"],
  [{ shared: ["storage"], webRoot: "storage" }, "holds the web root"],
  [{ shared: ["a/.aws/credentials"] }, "--allow /a/.aws/credentials"],
  [{ writable: ["./"] }, "is the whole release"],
  [{ writable: ["site"], webRoot: "site/public" }, "holds the whole web root"],
  [{ writable: ["site/public/"], webRoot: "site/public" }, "holds the whole web root"],
  [{ writable: ["site/public/files"] }, 'crosses the link "site/public/files"'],
  [{ writable: ["site/public/files/logs"] }, 'crosses the link "site/public/files"'],
  [{ writable: ["[id].db"] }, "is a file"],
  [{ writable: ["[id].db/cache"] }, "is a file"],
  [{ writable: ["storage"], shared: ["storage/"] }, "at or below the shared path"],
  [{ writable: ["storage/logs"], shared: ["storage"] }, "at or below the shared path"],
])("%j is refused", async ([options, words]) => {
  const build = await scan(app);
  expect(() => checkLayout(build, { ...none, ...options })).toThrow(words);
});

test("an advised glob matches its path and no other", () => {
  const name = fc
    .string({ unit: fc.constantFrom(..."ab.*?[]{},()!@+|^$\\\"' -:é"), minLength: 1, maxLength: 4 })
    .filter((text) => !/^\.\.?$/.test(text));
  const path = fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join("/"));
  const property = fc.property(path, path, (wanted, other) => {
    const matches = globMatcher([globFor(wanted).trim()]);
    expect(matches(wanted)).toBe(true);
    for (const near of [other, `vendor/${wanted}`, `${wanted}a`, wanted.replace(/[^/]/, "z")]) {
      expect(matches(near), near).toBe(`${near}/`.startsWith(`${wanted}/`));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("advised flags survive a shell", () => {
  const paths = ["plain", "it's $HOME; `x` *"];
  const { stdout } = execaSync("sh", ["-c", `printf '%s\\n' ${flagsFor("--exclude", paths)}`]);
  expect(stdout.split("\n")).toEqual(paths.flatMap((path) => ["--exclude", globFor(path)]));
});

test.for([
  [["browser/index.html", "browser/about/index.html", "server/main.js"], undefined, "browser"],
  [["app/browser/index.html", "app/stats/index.html", "node_modules/index.html"], undefined, "app/browser"],
  [["index.html", "public/a.css"], "public", "."],
  [["index.html", "browser/index.html"], undefined, undefined],
  [["public/index.php", "index.html"], "public/", undefined],
  [["en/index.html", "de/index.html"], undefined, undefined],
  [["data.json"], undefined, undefined],
  [["dist/index.html", "dist/index.js", "package.json", "src/index.html"], undefined, "dist"],
  [["public/index.php", "artisan"], undefined, "public"],
  // An app's internals are never named.
  [["server.js", ".next/server/app/index.html"], undefined, undefined],
  [["standalone/.next/server/pages/index.html"], undefined, undefined],
  [[".output/server/chunks/index.html"], undefined, undefined],
  [["server/index.mjs", "server/pages/index.html"], undefined, undefined],
  [["index.js", "handler.js", "prerendered/index.html", "client/docs/index.html"], undefined, undefined],
  [["web/server.mjs", "web/pages/index.html"], undefined, undefined],
  [["app.js", "pages/index.html"], undefined, undefined],
  [["app.py", "site/index.html"], undefined, undefined],
  [["server.js", "index.html", "public/a.css"], "public", undefined],
])("the front page of %j, with the web root %s, is in %s", async ([paths, webRoot, found]) => {
  expect(findFrontPage(await scan(Object.fromEntries(paths.map((path) => [path, ""]))), webRoot)).toBe(found);
});

test("a build whose front page has moved is told where it is", async () => {
  const build = await scan({ "browser/index.html": "" });
  expect(() => checkFrontPage(build, "index.html", none)).toThrow(/in "browser\/".*--allow \/index\.html$/s);
});
