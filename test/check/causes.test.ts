import { expect, test } from "vitest";
import { serve } from "../rig/web.ts";
import { check, marker, serveApp, serveFiles, sha256 } from "./visit.ts";

const tree = { "index.html": "new" };
const changed = { page: sha256("new"), previous_page: sha256("old") };
const failure = (pattern, mayRollBack) => ({ check: "failed", problem: expect.stringMatching(pattern), mayRollBack });

test.each(["deny all;", "return 404;", "return 444;"])("a marker under %s is denied, with both cures", async (rule) => {
  const { url } = await serveFiles(tree, `location ~ \\.txt$ { ${rule} }`);
  const finding = await check(url, changed);
  expect(finding).toMatchObject(failure(/marker.* is denied.*pawl-\*\.txt.*--check-body/, false));
  expect(finding.problem).not.toMatch(/Wrong content|--web-root/);
  expect(await check(url, { ...changed, check_body: "new" })).toMatchObject({ check: "live" });
});

test("--web-root is named only when the web root lacks the page that answered", async () => {
  const { url } = await serveFiles({ ...tree, [marker]: "another" });
  expect((await check(url)).problem).toMatch(/has no "index.html".*--check-body.*--web-root.*new pipeline/);
  for (const facts of [{ page: sha256("new") }, { page: sha256("newer"), previous_page: sha256("new") }]) {
    const { problem } = await check(url, facts);
    expect(problem).toMatch(/^Wrong content.*served from the root's current/);
    expect(problem).not.toMatch(/--web-root|new pipeline/);
  }
});

test("a front page in a subdirectory is pointed at", async () => {
  const hint = { frontPageHint: "It is in browser/." };
  const whole = await serveFiles({ "browser/index.html": "new" });
  const inner = await serveFiles(tree, `location = /${marker} { return 404; }`);
  for (const { url } of [whole, inner]) {
    const { problem } = await check(url, hint);
    expect(problem).toContain("It is in browser/. That takes a new pipeline.");
    expect(problem).not.toContain("--check-path");
  }
  expect((await check(whole.url, hint, { checkPath: "missing" })).problem).not.toContain("browser");
});

test.each([
  ["Cloudflare", "cf-mitigated challenge", 403, "/"],
  ["Cloudflare", "cf-mitigated challenge", 403, `= /${marker}`],
  ["AWS WAF", "x-amzn-waf-action challenge", 202, "/"],
])("a challenge from %s (%s, %i at %s) is named, and causes no rollback", async (name, header, status, where) => {
  const { url } = await serveFiles(tree, `location ${where} { add_header ${header} always; return ${status}; }`);
  const finding = await check(url);
  expect(finding).toMatchObject(failure(`^${name} answered .* challenge .*proves nothing`, false));
  expect(finding.answered).toBeUndefined();
});

test("a gateway's login is named without its query, and causes no rollback", async () => {
  const login = await serveApp((_, response) => response.setHeader("server", "gate").end("Log in"));
  const { url } = await serve(`return 302 ${login.url}/login?token=secret;`);
  for (const facts of [{}, { check_body: "build-101" }]) {
    const finding = await check(url, facts);
    expect(finding).toMatchObject(failure(`ended at "${login.url}/login"\\. The answer came from "gate"`, false));
    expect(finding.problem).not.toMatch(/secret|fallback/);
  }
});

test("an app that sends visitors to a login passes by its marker, and that page's assets are left alone", async () => {
  const login = await serveApp((_, response) => response.end('<script src="/login.js"></script>'));
  const { url } = await serveFiles({}, `location = / { return 302 ${login.url}/?next=app; }`);
  expect(await check(url)).toMatchObject({ check: "live", proof: expect.stringContaining(`ended at "${login.url}/"`) });
  expect(login.seen).toHaveLength(1);
});

test("a redirect that the release may have caused says where it ended, and may cause a rollback", async () => {
  const own = await serveFiles({ "install.html": "x" }, "if ($uri != /install.html) { return 302 /install.html; }");
  expect(await check(own.url)).toMatchObject(failure(/redirected to "\/install.html"/, true));
  const broken = await serve("location = / { return 302 /en/; } location / { return 500; }");
  const apex = await serve(`return 301 ${broken.url}$request_uri;`);
  expect(await check(apex.url)).toMatchObject(failure(`status 500.*ended at "${broken.url}/en/".*"nginx`, true));
});

test("a visit that the deadline cuts short does not replace the last whole one", async () => {
  let visits = 0;
  const app = await serveApp(({ url }, response) => {
    if (url === "/") response.end('<script type="module" src="app.js"></script>');
    else if (url !== "/app.js" || ++visits === 1) response.writeHead(404).end();
  });
  expect(await check(app.url, {}, { checkTimeout: 3 })).toMatchObject(failure(/is broken/, true));
});
