import { readdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectLeftLive, expectQuiet, expectWarning, makeLiveSite } from "./served.ts";

const appWith = (chunk) => ({
  "index.html": `<script type="module" src="/assets/${chunk}"></script>`,
  [`assets/${chunk}`]: "1",
});
const app = appWith("index-B4x9kQ2z.js");
const redirects = { "index.html": "2", _redirects: "/old /new 301\n" };
const headers = { "index.html": "2", _headers: "/*\n  X-Frame-Options: DENY\n" };
const promising = (words) => `add_header Pawl-Block "${words}" always;`;
const fallback = "try_files $uri $uri/ /index.html;";

test.for([
  [
    "a deep link, under another's block",
    app,
    "",
    expectWarning,
    /deep link .* gave status 404.*pawl setup --serve static/,
  ],
  ["a deep link, under pawl's block for PHP", app, promising("php"), expectWarning, /deep link/],
  [
    "a deep link, under pawl's static block",
    app,
    promising("static"),
    expectLeftLive,
    /deep link .* gave status 404.*overrides/,
  ],
  ["a deep link that works", app, fallback, expectQuiet],
  [
    "a deep link that the runner may not ask for",
    app,
    `${promising("static")} location /pawl-check { return 429; }`,
    expectQuiet,
  ],
  [
    "a redirect, under a block without rules",
    redirects,
    promising("static"),
    expectWarning,
    /_redirects is not applied.*should lead to "\/new", and gave status 404.*own settings/,
  ],
  [
    "a redirect, under a block with rules",
    redirects,
    `${promising("static rules")} location = /old { return 301 /other; }`,
    expectLeftLive,
    /_redirects is not applied.*leads to "\S+\/other"/,
  ],
  [
    "a redirect that the site does in its own way",
    redirects,
    "location = /old { return 308 /old/; } location = /old/ { return 302 /new/?a=1; }",
    expectQuiet,
  ],
  [
    "a header, under another's block",
    headers,
    "",
    expectWarning,
    /_headers is not applied.*"X-Frame-Options: DENY", and has none.*own settings/,
  ],
  [
    "a header, under a block with rules",
    headers,
    `${promising("static rules")} add_header X-Frame-Options SAMEORIGIN;`,
    expectLeftLive,
    /_headers is not applied.*has "SAMEORIGIN"/,
  ],
  ["a header that the site sets itself", headers, "add_header x-frame-options deny;", expectQuiet],
])("%s", async ([, tree, settings, expected, cause], context) => {
  const site = await makeLiveSite(context, { settings });
  expected(site, await site.publishNext(tree), cause);
});

test("a click on a staged release tries the same, and garbled hints are none", async (context) => {
  const site = await makeLiveSite(context);
  await site.run("stage", site.build(app), "--pipeline-id", 2);
  expectWarning(site, await site.run("publish", "--pipeline-id", 2), /deep link/);
  for (const hints of ['"{"', JSON.stringify('{"singlePage":"index.html","chunks":7}')]) {
    for (const meta of readdirSync(site.path(".pawl/meta")))
      writeFileSync(site.path(".pawl/meta", meta, "hints"), `${hints}\n`);
    expect(await site.run("verify")).toMatchObject({ check: "live", message: expect.not.stringContaining("warning") });
  }
});

const kept = { "assets/a-vendor-D1x9kQ2z.js": "1", "about.html": "" };
const before = { ...appWith("index-C7y2mN8w.js"), "assets/b-lazy-E1x9kQ2z.js": "1", ...kept };

test.for([
  [
    "is gone",
    () => "",
    expectWarning,
    /chunk of the release before is gone: \S+index-C7y2mN8w.js gave status 404.*earlier\//,
  ],
  ["gets a fallback page", () => fallback, expectWarning, /index-C7y2mN8w.js gave an HTML page/],
  [
    "is gone under pawl's block",
    () => promising("static"),
    expectWarning,
    /location of your own.*try_files \$uri @site;/,
  ],
  [
    "is served from earlier/",
    ({ root }) => `location /assets/ { root ${root}; try_files /current$uri /earlier/1$uri =404; }`,
    expectQuiet,
  ],
])("a chunk of the release before %s", async ([, settings, expected, cause], context) => {
  const site = await makeLiveSite(context, { settings, first: before });
  expected(site, await site.publishNext({ ...app, ...kept }), cause);
});

const ownBlock = `${promising("static")} try_files $uri $uri/ /.pawl-web/1/single-page.html =404;`;
const proofs = [
  "google1234567890abcdef",
  "yandex_1234567890abcdef",
  "naver0123456789abcdef0123456789abcdef",
  "baidu_verify_codeva-Ab3dE",
  "pinterest-1a2b3",
];

test.for([
  [
    "another page",
    { "terms.html": "" },
    ownBlock,
    expectWarning,
    /was a single-page app.*"terms.html".*"\/\* \/index.html 200"/,
  ],
  ["another page, under a block with its own fallback", { "terms.html": "" }, fallback, expectQuiet],
  ["a 404.html", { "404.html": "" }, ownBlock, expectQuiet],
  ["proofs of its owner", Object.fromEntries(proofs.map((name) => [`${name}.html`, ""])), ownBlock, expectQuiet],
])("a single-page app that gains %s", async ([, more, settings, expected, cause], context) => {
  const site = await makeLiveSite(context, { settings, first: app });
  expected(site, await site.publishNext({ ...app, ...more }), cause);
});

test("rules that are neither tried nor applied warn, under a block of pawl's that lacks them", async (context) => {
  const publish = (site, id, _redirects) => site.publish(id, { ...app, "404.html": "", _redirects });
  const site = await makeLiveSite(context, { settings: ownBlock });
  const unused = ["/* /200.html 200", "/* index.html 200", "/* /index.html", "/blog/* /news/:splat 301"];
  for (const [index, rule] of unused.entries()) {
    expectWarning(site, await publish(site, 2 + index, `# Ours\r\n${rule}\r\n`), `is applied, such as "${rule}"`);
  }
  for (const [index, rule] of ["/* /index.html 200", "/* /404.html 404", "# None\n"].entries()) {
    expectQuiet(site, await publish(site, 10 + index, rule));
  }
  for (const settings of ["", promising("static rules")]) {
    const other = await makeLiveSite(context, { settings });
    expectQuiet(other, await publish(other, 2, unused[0]));
  }
});

test("a relative script warns only if _redirects names the app, and it has no <base>", async (context) => {
  const site = await makeLiveSite(context, { settings: ownBlock });
  const html = app["index.html"].replace('"/assets', '"./assets');
  const relative = { ...app, "index.html": html };
  const _redirects = "/* /index.html 200";
  expectQuiet(site, await site.publish(2, relative));
  expectWarning(
    site,
    await site.publish(3, { ...relative, _redirects }),
    /will not start at a nested route.*"\.\/assets/,
  );
  expectQuiet(site, await site.publish(4, { ...app, "index.html": `<base href="/">${html}`, _redirects }));
});
