import { expect, test } from "vitest";
import { check, marker, serveApp, serveFiles, sha256 } from "./visit.ts";

const commit = "5e1d0c427a9b3f6e8d1c0b2a4f5e6d7c8b9a0f1e";
const latin = (text) => Buffer.from(text, "latin1");

test.each([
  ["in a comment", "build-101", "<p>Hi<!-- build-101 -->"],
  ["in an attribute, with entities", "R&D 101", '<meta content="R&amp;D&#32;101">'],
  ["with entities", "Café <101> & co", "<p>Caf&eacute; &lt;101&gt; &amp; co"],
  ["that is markup", '<b id="v101">', '<b id="v101">'],
  ["across tags, as React writes it", "build-101", "<p>build-<!-- --><b>101</b>"],
  ["beside a number in another tag", "build-101", "<td>build-101</td><td>7</td>"],
  ["with other white space", " build  101\r\n", "<p>build\n\t&nbsp;101"],
  ["with a composed accent", "cafe\u0301", "<p>caf\u00e9"],
  ["after a million accents", "build-101", `a${"\u0301\u0316".repeat(5e5)} build-101`],
  ["with a pattern's characters", "v1.2+(a)[b]\\", "v1.2+(a)[b]\\"],
  ["that is a short commit id", commit.slice(0, 8), `<p>${commit}`],
  ["in the header's charset", "é 5€", latin("\xe9 5\x80"), 'text/html; Charset="ISO-8859-1"'],
  ["in the page's own charset", "日本", latin('<meta charset="shift_jis">\x93\xfa\x96\x7b')],
  ["in UTF-16", "build-101", Buffer.from("\ufeffbuild-101", "utf16le")],
  ["under a charset that does not exist", "é", "é", "text/html; charset=nonsense"],
  ["in JSON, with escapes", "fix/é-101", '{"ref":"fix\\/\\u00e9-101"}', "application/json"],
])("a text is found %s", async (_, text, page, type = "text/html") => {
  const app = await serveApp((_, response) => response.setHeader("content-type", type).end(page));
  expect(await check(app.url, { check_body: text })).toMatchObject({ check: "live", warnings: [] });
});

test.each([
  ["build-10", "build-101"],
  ["101", "2101"],
  ["build-123456789", "build-1234567890"],
  ["build-101", "Build-101"],
  ["v1.2", "v1x2"],
  ["v2.0", "v2.0-rc1", "v2.0-rc1"],
])("%s is not found in %s", async (text, page, previous) => {
  const app = await serveApp((_, response) => response.end(`<p>${page}</p>`));
  const finding = await check(app.url, { check_body: text, previous_check_body: previous });
  expect(finding).toMatchObject({ check: "failed", mayRollBack: true, problem: expect.stringContaining(`"${text}"`) });
});

test("a text takes the marker's place, and each proof says what it shows", async () => {
  const app = await serveApp((_, response) => response.end("build-101"));
  const { message } = await check(app.url, { check_body: "build-101", previous_check_body: "build-10" });
  expect(message).toMatch(
    /has its text, "build-101"\. That shows the page comes from this release, if no other[^\n]*$/,
  );
  expect(app.seen.map(({ url }) => url)).not.toContain(`/${marker}`);
  expect((await check(app.url)).message).toContain("its files are served, not that its code runs");
  expect((await check(app.url, { marker: undefined })).message).toContain("does not show which release");
});

test.each([
  ["a page that is a file", "", { page: sha256("page") }, false],
  ["pawl's static block", "add_header Pawl-Block static;", {}, false],
  ["pawl's PHP block", "add_header Pawl-Block php;", { page: sha256("page") }, true],
])("the marker's proof speaks of code only where there is some: %s", async (_, settings, facts, hasCode) => {
  const { message } = await check((await serveFiles({ "index.html": "page" }, settings)).url, facts);
  expect(message).toContain("its marker is there");
  expect(message.includes("its code runs")).toBe(hasCode);
});

test("a text that the release before also had proves nothing new", async () => {
  const { url } = await serveFiles({ "index.html": "My shop" });
  const facts = { check_body: "My shop", previous_check_body: "My  shop" };
  const { message } = await check(url, facts);
  expect(message).toMatch(/warning: .*proves nothing new/);
  expect(message).not.toContain("That shows");
  expect(await check(url, { ...facts, previous_page: sha256("My shop") })).toMatchObject({ check: "cached" });
  const shortened = { ...facts, check_body: "shop", page: sha256("My shop") };
  expect(await check(url, shortened)).toMatchObject({ check: "live" });
  const unchanged = await check(url, { ...shortened, previous_page: shortened.page });
  expect(unchanged).toMatchObject({ check: "live", message: expect.stringContaining("proves nothing new") });
});

test("an app that was not restarted fails, though its marker is served", async () => {
  const { url } = await serveFiles({ "index.html": "build-100" });
  const { problem } = await check(url, { check_body: "build-101", previous_check_body: "build-100" });
  expect(problem).toMatch(/It has "build-100", that of the release before.*restarts the app/);
});

test("only a release that returns in place of one with a text passes by its status", async () => {
  const { url } = await serveFiles({ "index.html": "build-102" }, "location ~ txt$ { return 404; }");
  const facts = { previous_check_body: "build-103", returned: true };
  expect(await check(url, facts)).toMatchObject({
    check: "live",
    proof: expect.stringMatching(/not show which/),
    warnings: [],
  });
  expect((await check(url, { ...facts, previous_check_body: "build-102" })).message).toMatch(/warning: .*still has/);
  for (const other of [{ returned: false }, { previous_check_body: undefined }, { check_body: "build-101" }]) {
    expect(await check(url, { ...facts, ...other })).toMatchObject({ check: "failed" });
  }
  expect(await check(url, facts, { checkPath: "missing" })).toMatchObject({ check: "failed" });
});
