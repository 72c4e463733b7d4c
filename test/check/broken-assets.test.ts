import { test } from "vitest";
import { expectLeftLive, expectQuiet, expectRolledBack, expectWarning, makeLiveSite } from "./served.ts";

const module = (src) => `<script type="module" src="${src}"></script>`;
const script = (src) => `<script src="${src}"></script>`;
const style = (href) => `<link rel="stylesheet" href="${href}">`;
/** A page with these tags and a stylesheet that loads. */
const build = (tags, files) => ({
  "index.html": `<!doctype html>${style("ok.css")}${tags}`,
  "ok.css": "a{}",
  ...files,
});
const typed = (path, type) => `location = ${path} { types {} default_type "${type}"; }`;
const many = Array.from({ length: 25 }, (_, index) => `${index}.js`);

test.for([
  {
    name: "the only module script is not in the build",
    tree: build(module("/main.js")),
    expected: expectRolledBack,
    cause: /is broken.*\n.*"\/main.js" \(status 404\): Not in the build/,
  },
  {
    name: "a hashed script gets the fallback page",
    tree: build(script("/app.3f9c2b1a.js")),
    settings: "try_files $uri $uri/ /index.html;",
    expected: expectRolledBack,
    cause: /app.3f9c2b1a.js" \(an HTML page\): Not in the build/,
  },
  {
    name: "a hashed stylesheet is not in the build",
    tree: build(style("/_astro/a.css")),
    expected: expectRolledBack,
    cause: /a.css" \(status 404\): Not in the build/,
  },
  {
    name: "the module script comes after more scripts than are asked for",
    tree: build(many.map(script).join("") + module("main.js"), Object.fromEntries(many.map((name) => [name, "1"]))),
    expected: expectRolledBack,
    cause: /main.js" \(status 404\)/,
  },
  {
    name: "the build has a base path that the URL lacks",
    tree: build(module("/shop/assets/main.js"), { "assets/main.js": "1" }),
    expected: expectRolledBack,
    cause: /base path does not fit the URL. Build the site for "\/"/,
  },
  {
    name: "the URL has a base path that the build lacks",
    tree: build(script("/site.js"), { "site.js": "1" }),
    settings: (site) => `location / { return 404; } location /docs/ { alias ${site.path("current")}/; }`,
    path: "/docs/",
    expected: expectRolledBack,
    cause: /base path does not fit the URL. Build the site for "\/docs\/"/,
  },
  {
    name: "neither of two plain scripts loads",
    tree: { "index.html": script("a.js") + script("b.js") },
    expected: expectRolledBack,
    cause: /loads none.*\n.*"\/a.js" \(status 404\), "\/b.js"/,
  },
  {
    name: "a module script gives 500",
    tree: build(module("main.js")),
    settings: "location = /main.js { return 500; }",
    expected: expectRolledBack,
    cause: /\(status 500\): The server failed/,
  },
  {
    name: "a script that the build holds is denied, beside a dead one",
    tree: build(script("lib/é 1.js") + script("stats.js"), { "lib/é 1.js": "1" }),
    settings: "location /lib/ { deny all; }",
    expected: expectLeftLive,
    cause: /\(status 403\): In the release, but not served/,
  },
  {
    name: ".mjs has no type",
    tree: build(module("app.mjs"), { "app.mjs": "1" }),
    settings: typed("/app.mjs", "application/octet-stream"),
    expected: expectLeftLive,
    cause: /type "application\/octet-stream"\): Browsers refuse.*"text\/javascript mjs;"/,
  },
  {
    name: "a plain script is text under nosniff",
    tree: build(script("a.js"), { "a.js": "1" }),
    settings: `add_header X-Content-Type-Options nosniff; ${typed("/a.js", "text/plain")}`,
    expected: expectLeftLive,
    cause: /a.js" \(type "text\/plain"\): Browsers refuse/,
  },
  {
    name: "a stylesheet is text",
    tree: build(""),
    settings: typed("/ok.css", "text/plain"),
    expected: expectLeftLive,
    cause: /Have it served as text\/css/,
  },
  {
    name: "the only asset is a dead analytics script",
    tree: { "index.html": script("/js/script.js"), "script.js": "1" },
    expected: expectWarning,
    cause: /1 of 1 .*\n.*"\/js\/script.js" \(status 404\)/,
  },
  {
    name: "the module script is limited to fewer requests",
    tree: build(module("main.js"), { "main.js": "1" }),
    settings: "location = /main.js { return 429; }",
    expected: expectWarning,
    cause: /\(status 429\): That may be so for the runner alone/,
  },
  {
    name: "a program writes a script, and calls it HTML",
    tree: build(script("config.js"), { "config.js": "var a = 1;", "about.html": "" }),
    settings: typed("/config.js", "text/html"),
    expected: expectQuiet,
  },
  {
    name: "only a nomodule script is missing",
    tree: build('<script nomodule src="legacy-B4x9kQ2z.js"></script>'),
    expected: expectQuiet,
  },
])("$name", async ({ tree, settings, path = "", expected, cause }, context) => {
  const site = await makeLiveSite(context, { settings });
  expected(site, await site.publishNext(tree, "--url", site.nginx.url + path), cause);
});
