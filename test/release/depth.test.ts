// These paths are far deeper than a disk allows. Work that grew as the square of the depth would not end in time.
import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { expect, test } from "vitest";
import { findFrontPage } from "../../src/release/front-page.ts";
import { globMatcher } from "../../src/release/globs.ts";
import { hintsOf } from "../../src/release/hints.ts";
import { hasPrivateName } from "../../src/release/private.ts";
import { scanBuild } from "../../src/release/scan.ts";
import { findSinglePage } from "../../src/release/single-page.ts";
import { findWaysToWritten } from "../../src/release/written.ts";
import { Tar } from "../../src/transfer/tar.ts";
import { makeLiveSite } from "../rig/live.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const deep = "a/".repeat(200_000);
const options = { exclude: [], allow: [], shared: [] };
const file = (path) => ({ path, size: 1, executable: false, hash: "0".repeat(64), ctimeMs: 0 });
const treeOf = (entries) => ({ directory: "/nonexistent", directories: [], files: [], links: [], ...entries });

test("a tar header", () => {
  const bytes = new Tar().fileHeader(file(`${deep}f`));
  const { size } = new Header(bytes);
  expect(Pax.parse(bytes.toString("utf8", 512, 512 + size)).path === `${deep}f`).toBe(true);
  expect(new Header(bytes.subarray(-512))).toMatchObject({ type: "File", size: 1, cksumValid: true });
});

test("private names and globs", () => {
  expect([`${deep}.env`, `${deep}f`].map(hasPrivateName)).toEqual([true, false]);
  expect([`${deep}f.map`, `${deep}f`].map(globMatcher(["*.map", "tmp", "a/**/b"]))).toEqual([true, false]);
});

test("the front page", () => {
  const files = [`${deep}index.html`, "app/server.js", "app/static/index.html"].map(file);
  expect(findFrontPage(treeOf({ files })) === deep.slice(0, -1)).toBe(true);
});

test("the links that lead to a shared path", () => {
  const links = [{ path: `${deep}link`, target: `${"../".repeat(200_000)}uploads` }];
  const { shortcuts } = findWaysToWritten(treeOf({ links }), { ...options, shared: ["uploads"] });
  expect(shortcuts.map(({ end }) => end)).toEqual(["uploads"]);
});

test("the hints, for a page that names a deep script", async () => {
  const page = `<script type="module" src="/${deep}gone.js"></script><script type="module" src="/base/app.js"></script>`;
  const build = await scanBuild(writeTree(scratch(), { "index.html": page, "app.js": "start()" }), options);
  expect(await findSinglePage(build)).toBe("index.html");
  expect(JSON.parse(await hintsOf(build, options, "index.html"))).toMatchObject({ lacking: [] });
});

test("the deepest path that a build may have is published", { timeout: 120_000 }, async () => {
  const site = await makeLiveSite();
  const path = `${"a/".repeat(1499)}ff`;
  await site.ship(1, { [path]: "deep" });
  expect(site.page(path)).toBe("deep");
});
