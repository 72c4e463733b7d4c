import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { limits } from "../../src/check/limits.ts";
import { serve } from "../rig/web.ts";
import { check, marker, serveApp, serveFiles, sha256 } from "./visit.ts";

const page = '<script src="/assets/app.js"></script><link rel="stylesheet" href="assets/app.css">';
const assetsAsked = ({ seen }) => seen.filter(({ headers }) => headers.range).map(({ url }) => url);
const servePage = (
  html,
  answerAsset = (_, response) => response.setHeader("content-type", "text/javascript").end("1"),
) => serveApp((request, response) => (request.headers.range ? answerAsset(request, response) : response.end(html)));

test("an empty HTML page fails, unless --check-path names it", async () => {
  const { url } = await serveFiles({ "index.html": "\ufeff \r\n" });
  expect(await check(url)).toMatchObject({ problem: expect.stringContaining("empty HTML page"), mayRollBack: true });
  expect(await check(url, {}, { checkPath: "/" })).toMatchObject({ check: "live" });
  expect(await check(url, { previous_page: sha256("\ufeff \r\n") })).toMatchObject({ mayRollBack: false });
  const api = await serveFiles({}, "location = / { return 204; }");
  expect(await check(api.url)).toMatchObject({ check: "live" });
});

test.each([
  ["status 404", ""],
  ["an HTML page", "try_files $uri /index.html;"],
  ["an HTML page", "try_files $uri $uri/ @home; location @home { return 302 /index.html; }"],
])("a page whose every asset gives %s fails, unless it is cached (%s)", async (answer, settings) => {
  const { url } = await serveFiles({ "index.html": page }, settings);
  const problem = expect.stringContaining(`"/assets/app.js" (${answer}), "/assets/app.css" (${answer})`);
  expect(await check(url)).toMatchObject({ check: "failed", problem, mayRollBack: true });
  expect(await check(url, { check_body: "app.js" })).toMatchObject({ check: "failed", problem });
  expect(await check(url, { previous_page: sha256(page) })).toMatchObject({ check: "cached" });
});

test("a page warns when only some assets fail, or when they may fail for the runner alone", async () => {
  const some = await serveFiles({ "index.html": page, "assets/app.js": "" });
  expect((await check(some.url)).message).toMatch(
    /serves it.*\nwarning: 1 of 2 .*\n.*"\/assets\/app.css" \(status 404\)/,
  );
  for (const answer of [
    "return 429;",
    "return 503;",
    "return 444;",
    "add_header cf-mitigated challenge always; return 403;",
  ]) {
    const { url } = await serveFiles({ "index.html": page }, `location /assets/ { ${answer} }`);
    expect(await check(url), answer).toMatchObject({ check: "live", warnings: [expect.stringContaining("2 of 2")] });
  }
});

test("only what a browser would load from the site itself is asked for", async () => {
  const other = await serveApp((_, response) => response.end());
  const app = await servePage(`
    <script src=first.js></script> <base href="/v2/"> <base href="/v3/">
    <SCRIPT SRC=" a.js?x=1&amp;y=2#part "></SCRIPT> <script src="a.js?x=1&y=2"></script>
    <link rel="preload Stylesheet" href="../b.css"> <link rel=modulepreload href="é.js">
    <link rel=icon href=no.ico> <img src=no.png> <script type="text/template" src=no.html></script> <script src=""></script>
    <!-- <script src=no.js></script> --> <script>"<link rel=stylesheet href=no.css>"</script>
    <template><script src=no.js></script></template> <noscript><link rel=stylesheet href=no.css></noscript>
    <script nomodule src=no.js></script> <link rel="alternate stylesheet" href=no.css> <link rel=stylesheet disabled href=no.css>
    <script src="/cdn-cgi/no.js"></script> <script src="data:,1"></script> <script src="http://["></script>
    <script src="${other.url}/no.js"></script> <script src="last.js"></script>`);
  expect(await check(app.url)).toMatchObject({ check: "live", warnings: [] });
  expect(assetsAsked(app).sort()).toEqual(["/b.css", "/first.js", "/v2/%C3%A9.js", "/v2/a.js?x=1&y=2", "/v2/last.js"]);
  expect(other.seen).toEqual([]);
});

test("the password goes with assets to the URL's origin alone, and a redirect off it is not followed", async () => {
  const other = await serveApp((_, response) => response.end());
  const app = await servePage(page, (_, response) => response.writeHead(302, { location: other.url }).end());
  const passwords = () => new Set(app.seen.splice(0).map(({ headers }) => headers.authorization));
  expect(await check(app.url, {}, { checkAuth: "ann:secret" })).toMatchObject({ check: "live", warnings: [] });
  expect(passwords()).toEqual(new Set([`Basic ${btoa("ann:secret")}`]));
  const apex = await serve(`return 301 ${app.url}$request_uri;`);
  await check(apex.url, {}, { checkAuth: "ann:secret" });
  expect(assetsAsked(app)).toHaveLength(2);
  expect(passwords()).toEqual(new Set([undefined]));
  expect(other.seen).toEqual([]);
});

test("a bounded number of assets is asked for all at once, and no body is waited for", async () => {
  const waiting = [];
  const html = Array.from({ length: 1000 }, (_, index) => `<script src="${index}.js"></script>`).join("");
  const app = await servePage(html, (_, response) => {
    if (waiting.push(response) === limits.assets) for (const each of waiting) each.write("never ends");
  });
  expect(await check(app.url)).toMatchObject({ check: "live", warnings: [] });
  expect(assetsAsked(app)).toHaveLength(limits.assets);
});

test("the page, the marker and the root's files are asked for all at once", async () => {
  const waiting = [];
  const app = await serveApp((_, response) => {
    if (waiting.push(response) === 3) for (const each of waiting) each.end("page");
  });
  expect(await check(app.url)).toMatchObject({ check: "live" });
  expect(app.seen.map(({ url }) => url).sort()).toEqual(["/", "/journal.jsonl", "/max-generation", `/${marker}`]);
});

test("an asset that never answers is given up on, long before the check's time is over", async () => {
  const app = await servePage(page, () => {});
  const finding = await check(app.url, {}, { checkTimeout: 3600 });
  expect(finding).toMatchObject({ check: "live", warnings: [expect.stringContaining("No answer in time")] });
});

test("a page that never ends is read up to the limit", async () => {
  const app = await serveApp((_, response) => {
    const more = () => response.write("x".repeat(1e6));
    response.on("drain", more).write("build-101 ");
    more();
  });
  expect(await check(app.url, { check_body: "build-101" })).toMatchObject({ check: "live" });
  expect((await check(app.url, { check_body: "build-102" })).problem).toContain("in its first 10 MB");
});

test("the manual states the real limits", () => {
  const manual = readFileSync(new URL("../../docs/check.md", import.meta.url), "utf8");
  for (const limit of [
    `${limits.pageBytes / 1e6} MB`,
    `${limits.assets}`,
    `${limits.familyMilliseconds / 1e3} s`,
    `${limits.sideMilliseconds / 1e3} s`,
  ]) {
    expect(manual).toContain(`| ${limit} |`);
  }
});
