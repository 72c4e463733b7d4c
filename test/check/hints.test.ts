import { expect, test } from "vitest";
import { hintsOf, parseHints } from "../../src/release/hints.ts";
import { webRootOf } from "../../src/release/layout.ts";
import { scanBuild } from "../../src/release/scan.ts";
import { findSinglePage } from "../../src/release/single-page.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";
import { check, marker, serveApp, sha256 } from "./visit.ts";

async function textFor(tree, options) {
  const content = { exclude: [], allow: [], shared: [], ...options };
  const build = await scanBuild(writeTree(scratch(), tree), content);
  return hintsOf(build, content, await findSinglePage(build, webRootOf(content)));
}
const hintsFor = async (tree, options) => parseHints(await textFor(tree, options));
const pages = { "index.html": "1", "about.html": "1", "blog/index.html": "1", "assets/a.css": "1" };

test.each([
  ["/about /a\n/blog/ /a\n/old /new", "/old"],
  ["/docs/* /a/:splat\n/docs/x /b\n/Docs /c\n/old /new", "/old"],
  ["/a /b 302 Country=de\n/a/ /c\n/q id=:id /d\n/r /index.html 200\n/old https://example.com:8443/new", "/old"],
  ["/logout /a\n/run.php /a\n/api/x /a\n/.hidden /a\n//example.com/ /a", undefined],
  ["/* /index.html 200\n/old /new", undefined],
])("of the rules %j, the one to try is %s", async (_redirects, from) => {
  expect((await hintsFor({ ...pages, _redirects })).redirect?.from).toBe(from);
});

test.each([
  ["\ufeff# Ours\r\n/*\r\n\tCache-Control: no-store\r\n\tX-A :  b: c \r\n", { path: "", name: "X-A", value: "b: c" }],
  ["/none/*\n  X-A: 1\n/assets/*\n  X-B: 2", { path: "assets/a.css", name: "X-B", value: "2" }],
  ["/*.css\n  X-A: 1", { path: "assets/a.css", name: "X-A", value: "1" }],
  ["/*\n  X-A: 1\n/blog/\n  X-A: 2", { path: "", name: "X-A", value: "1" }],
  ["/assets/*\n  X-A: 1\n/*\n  ! x-a", undefined],
  ["https://example.com/*\n  X-A: 1\n/:page\n  X-B: 2\n/*\n  X-C: :splat", undefined],
])("of the headers %j, the one to try is %j", async (_headers, header) => {
  expect((await hintsFor({ ...pages, _headers })).header).toEqual(header);
});

test("no program is asked for where it would run, and no private file at all", async () => {
  const tree = { "public/index.php": "1", "cron.php": "2", ".env": "A=1", "lib/a.txt": "3", "README.md": "4" };
  const { outside } = await hintsFor(tree, { webRoot: "public", allow: [".env"] });
  expect(outside).toEqual([
    { path: "README.md", sha256: sha256("4") },
    { path: "lib/a.txt", sha256: sha256("3") },
  ]);
});

test("no chunk is named where an app serves the files at paths of its own", async () => {
  expect((await hintsFor({ "server.js": "1", "client/main-B4x9kQ2z.js": "1" })).chunks).toEqual([]);
});

test("no deep link is tried where a rule may take it", async () => {
  const _redirects = "/:lang/:page /:page\n/* /index.html 200";
  expect((await hintsFor({ ...pages, _redirects })).singlePage).toBeUndefined();
});

test("hints stay small", async () => {
  const name = (index) => `${"a".repeat(170)}${index}-B4x9kQ2z.js`;
  const files = Array.from({ length: 100 }, (_, index) => [
    [name(index), `a${index}`],
    [`public/${name(index)}`, "1"],
  ]);
  const tree = {
    ...Object.fromEntries(files.flat()),
    "public/index.html": "1",
    "public/_headers": `/*\n A: ${"b".repeat(9000)}`,
  };
  const text = await textFor(tree, { webRoot: "public" });
  expect(parseHints(text).chunks).toHaveLength(10);
  expect(text.length).toBeLessThan(4000);
});

test("all that the hints name is asked for at once with the page", async () => {
  const tree = {
    "public/index.html": "1",
    "public/_redirects": "/old /new\n/* /index.html 200",
    "public/_headers": "/\n A: b",
    "a.md": "2",
  };
  const hints = await textFor(tree, { webRoot: "public" });
  const paths = [
    "/",
    "/",
    "/a.md",
    "/gone-B4x9kQ2z.js",
    "/journal.jsonl",
    "/max-generation",
    "/old",
    "/pawl-check/101-abcdef12",
  ];
  const waiting = [];
  const app = await serveApp((_, response) => {
    if (waiting.push(response) === paths.length) for (const each of waiting) each.end("page");
  });
  const facts = { web_root: "./public", hints, previous_hints: JSON.stringify({ chunks: ["gone-B4x9kQ2z.js"] }) };
  expect(await check(app.url, facts)).toMatchObject({ check: "live" });
  expect(app.seen.map(({ url }) => url).sort()).toEqual([...paths, `/${marker}`]);
});
