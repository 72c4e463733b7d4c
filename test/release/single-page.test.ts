import { expect, test } from "vitest";
import { readRedirects } from "../../src/release/redirects.ts";
import { scanBuild } from "../../src/release/scan.ts";
import { findSinglePage } from "../../src/release/single-page.ts";
import { scratch } from "../rig/pawl.ts";
import { writeTree } from "../rig/tree.ts";

const scan = (tree, exclude = []) => scanBuild(writeTree(scratch(), tree), { exclude, allow: [] });
const loading = (html) => ({ "index.html": html, "assets/a b.js": "", "assets/app.js": "", "assets/app.css": "" });
const app = loading('<script type="module" src="/assets/app.js"></script>');
const pages = { "index.html": "", "200.html": "", "app/index.html": "", "data.json": "" };
const ruled = (rules) => ({ ...pages, _redirects: rules });

const rules = [
  "# a comment",
  "/old /new",
  "  /a\t/b?x=1#top   302!  # why",
  "/store id=:id /blog/:id 301",
  "/ /de 302 Country=de",
  "https://old.example/* https://new.example/:splat 301!",
  "",
  "/alone",
  "words /that 301",
  "/bad /status 30x",
];

test.each([
  ["LF", rules.join("\n")],
  ["CRLF and a BOM", `\uFEFF${rules.join("\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${rules.join("\r\n")}`, "utf16le")],
])("_redirects with %s gives the rules that can be read", async (_, text) => {
  const plain = { status: 301, force: false, hasConditions: false };
  expect(readRedirects(await scan({ "public/_redirects": text }), "public")).toEqual([
    { ...plain, from: "/old", to: "/new" },
    { ...plain, from: "/a", to: "/b?x=1#top", status: 302, force: true },
    { ...plain, from: "/store", to: "/blog/:id", hasConditions: true },
    { ...plain, from: "/", to: "/de", status: 302, hasConditions: true },
    { ...plain, from: "https://old.example/*", to: "https://new.example/:splat", force: true },
  ]);
});

test.each([
  ["a module", app, "index.html"],
  ["a relative script", loading("<SCRIPT SRC='./assets/a%20b.js?v=1'></SCRIPT>"), "index.html"],
  ["a preloaded module", loading('<link rel="modulepreload" href="/assets/app.js">'), "index.html"],
  ["a script below a base path", loading('<script src="/app/assets/app.js"></script>'), "index.html"],
  ["a script after <base>", loading('<base href="/assets/"><script src="app.js"></script>'), "index.html"],
  ["a linked script", { ...loading('<script src="/js/app.js"></script>'), js: { link: "assets" } }, "index.html"],
  ["only a stylesheet", loading('<link rel="stylesheet" href="/assets/app.css">'), undefined],
  ["only another's script", loading('<script src="https://stats.example/count.js"></script>'), undefined],
  ["only a script in a comment", loading('<!-- <script src="/assets/app.js"></script> -->'), undefined],
  ["a second page", { ...app, "docs/About.HTM": "" }, undefined],
  ["an index.php", { ...app, "api/index.php": "" }, undefined],
  ["a rule that all else is missing", { ...app, _redirects: "/* /index.html 404" }, undefined],
  ["a rewrite to the index", ruled("/old /new\n/* /index.html 200"), "index.html"],
  ["a rewrite to /", ruled("/* / 200"), "index.html"],
  ["a rewrite to 200.html", ruled("/* /200.html 200!"), "200.html"],
  ["a rewrite to a directory", ruled("/* /app 200"), "app/index.html"],
  ["a rewrite after a 404", ruled("/* /200.html 404\n/* /index.html 200"), undefined],
  ["a rewrite to a missing page", ruled("/* /gone.html 200"), undefined],
  ["a rewrite to what is no page", ruled("/* /data.json 200"), undefined],
  ["a rewrite to another host", ruled("/* https://other.example/index.html 200"), undefined],
  ["a rewrite with a condition", ruled("/* /index.html 200 Role=admin"), undefined],
  ["a redirect", ruled("/* /index.html"), undefined],
  ["a _redirects that is a loop", ruled({ link: "_redirects" }), undefined],
])("the single page of a build with %s", async (_, tree, page) => {
  expect(await findSinglePage(await scan(tree))).toBe(page);
});

test("only the web root counts, without what is excluded", async () => {
  const inside = Object.entries({ ...app, "stats.html": "" }).map(([path, text]) => [`public/${path}`, text]);
  const tree = { ...Object.fromEntries(inside), "views/mail.html": "" };
  expect(await findSinglePage(await scan(tree), "public")).toBeUndefined();
  expect(await findSinglePage(await scan(tree, ["stats.html"]), "public")).toBe("index.html");
});
