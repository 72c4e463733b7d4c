import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { ask } from "../rig/web-blocks.ts";
import { serveAt, servers } from "./rig.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const long = "Some text that is worth compressing. ".repeat(40);
const forever = "max-age=31536000, immutable";
const gzip = { headers: { "accept-encoding": "gzip" } };
const odd = "é 100% a?b#c*";

/** Files that hold their own names. */
const named = (paths) => Object.fromEntries(paths.map((path) => [path, path]));

const hidden = `.gitlab-ci.yml .idea/workspace.xml docs/.secret docs/.html .well-known/.secret docs/.well-known/x
  _redirects _headers contact.php contact.php.gz docs/Form.PHP`.split(/\s+/);
const immutable = `_astro/a.js _astro/photo.webp _next/static/chunks/a.js _app/immutable/a.js _nuxt/a.js
  _nuxt/builds/meta/1.json docs/_astro/a.js`.split(/\s+/);
const revalidated = `assets/index-B7xK2mQ9.js _nuxt/builds/latest.json _app/version.json _next/data/a.json
  my_astro/a.js`.split(/\s+/);
const pages = `index.html 404.html about.html blog.html blog/post.html both both.html docs/index.html old/index.htm
  bare/file.txt v1.2.html .well-known/security.txt`.split(/\s+/);
const build = {
  ...named([...pages, ...hidden, ...immutable, ...revalidated, `${odd}.html`, `${odd} dir/index.html`]),
  ...Object.fromEntries(
    ["html", "js", "mjs", "css", "svg", "json", "wasm", "webmanifest", "png"].map((type) => [`long.${type}`, long]),
  ),
  "packed.js": long,
  "packed.js.gz": gzipSync("from the build's .gz"),
};

const found = (body, more) => ({ status: 200, body, "cache-control": "no-cache", ...more });
const missing = {
  status: 404,
  body: "404.html",
  "cache-control": "no-cache",
  "content-type": expect.stringMatching(/^text\/html/),
};
const typed = (type) => found(long, { "content-type": expect.stringMatching(type), "content-encoding": "gzip" });

/** Each row is a path, its answer, and any options of the request. */
const table = [
  ["/", found("index.html")],
  ["/about", found("about.html", { "content-type": expect.stringMatching(/^text\/html/) })],
  ["/about?a=1", found("about.html")],
  ["/about.html", found("about.html")],
  ["/blog", found("blog.html")],
  ["/blog/post", found("blog/post.html")],
  ["/both", found("both")],
  ["/v1.2", found("v1.2.html")],
  [`/${encodeURIComponent(odd)}`, found(`${odd}.html`)],
  ["/docs/", found("docs/index.html")],
  ["/docs/index.html", found("docs/index.html")],
  ["/old/", found("old/index.htm")],
  ["/docs", { goesTo: "/docs/" }],
  ["/docs?{env.HOME}$host", { goesTo: "/docs/?{env.HOME}$host" }],
  ["/old?a=1&b=%2F", { goesTo: "/old/?a=1&b=%2F" }],
  [`/${encodeURIComponent(`${odd} dir`)}`, { goesTo: `/${encodeURIComponent(`${odd} dir`)}/` }],
  ...["/bare", "/bare/", "/missing", "/missing/", "/missing.js", "/_astro/missing.js", "/a.webmanifest"].map((path) => [
    path,
    missing,
  ]),
  ["/missing", missing, { headers: { "if-none-match": "*", range: "bytes=0-0" } }],
  ...hidden.map((path) => [`/${path}`, missing]),
  ...["/%2eidea/workspace.xml", "/.idea/", "/docs/../contact.php", "//_headers", "/contact.ph%70"].map((path) => [
    path,
    missing,
  ]),
  ["/.well-known/security.txt", found(".well-known/security.txt")],
  ["/long", typed(/^text\/html/), gzip],
  ["/long.js", typed(/javascript/), gzip],
  ["/long.mjs", typed(/javascript/), gzip],
  ["/long.css", typed(/^text\/css/), gzip],
  ["/long.svg", typed(/^image\/svg\+xml/), gzip],
  ["/long.json", typed(/^application\/json/), gzip],
  ["/long.wasm", typed(/^application\/wasm$/), gzip],
  ["/long.webmanifest", typed(/^application\/manifest\+json/), gzip],
  ["/bare/file.txt", { "content-type": "text/plain; charset=utf-8" }],
  ["/long.png", { "content-length": `${long.length}` }, gzip],
  [
    "/packed.js",
    found("from the build's .gz", {
      "content-type": expect.stringMatching(/javascript/),
      vary: expect.stringContaining("Accept-Encoding"),
    }),
    gzip,
  ],
  ["/packed.js", found(long)],
  ...immutable.map((path) => [`/${path}`, found(path, { "cache-control": forever })]),
  ...revalidated.map((path) => [`/${path}`, found(path)]),
];

const app = { "index.html": '<script type="module" src="main.js"></script>', "main.js": "main", "docs/a.txt": "a" };
const appTable = [
  ...["/settings/profile", "/settings/", "/docs", "/v1.2/notes?a=b.c", "/_astro/route"].map((path) => [
    path,
    found(app["index.html"], { "content-type": expect.stringMatching(/^text\/html/) }),
  ]),
  ["/main.js", found("main")],
  ...["/missing.js", "/assets/a-B7xK2mQ9.js", "/.git", "/.pawl-web/1/single-page.html", "/.pawl-web/"].map((path) => [
    path,
    { status: 404 },
  ]),
];

const places = [
  ["a site", "http://example.com:PORT", {}],
  ["a site below a path, with a web root", "http://example.com:PORT/my docs.v2/", { webRoot: "out put" }],
  ["a preview", "http://$PAWL_PREVIEW.preview.example.net:PORT", {}],
  ["a preview in a part of a name", "http://$PAWL_PREVIEW-review.example.net:PORT", { webRoot: "public" }],
  ["a preview below a path", "http://example.net:PORT/review/$PAWL_PREVIEW", {}],
];

async function runTable({ get, base, prefix }, rows) {
  for (const address of ["127.0.0.1", "::1"]) {
    for (const [path, answer, options] of rows) {
      const got = await get(path, { address, ...options });
      const start = base.origin + prefix;
      const goesTo = [301, 308].includes(got.status) && new URL(got.location, start + path).href.replace(start, "");
      expect.soft({ ...got, goesTo }, `${path} at ${address}`).toMatchObject({ "pawl-block": "static", ...answer });
    }
  }
}

describe.each(servers)("%s", (server) => {
  test.for(places)("the table of requests holds for %s", async ([, url, options]) => {
    const served = await serveAt(server, url, options);
    await served.publish(1, build);
    await runTable(served, table);
    if (served.prefix) await runTable(served, [["", { goesTo: "/" }]]);
    await served.publish(2, app);
    await runTable(served, appTable);
    await served.publish(3, { ...app, "404.html": "404.html" });
    await runTable(served, [["/settings", missing]]);
    await served.publish(4, { ...app, "404.html": "404.html", _redirects: "/* /index.html 200\n" });
    await runTable(served, [...appTable, ["/missing.js", missing]]);
  });

  test.for(places.slice(0, 2))(
    "an earlier release serves its chunks, and nothing else, for %s",
    async ([, url, options]) => {
      const chunks =
        `assets/index-B7xK2mQ9.js a-bcdefgh1.mjs main.3fa9c1b2.chunk.css f/Inter-a_b-cdeF.woff2 é-ABCDEFGH.wasm
      long.abcdefghijkl0.js _astro/a.js _next/static/chunks/a.js _app/immutable/a.css _nuxt/a.js`.split(/\s+/);
      const others =
        `app.js a-bcdefg1.js lazy/bootstrap-carousel.js B7xK2mQ9.js a-B7xK2mQ9/b.js a-B7xK2mQ9.html a-B7xK2mQ9.js.map
      _astro/photo.webp .a-B7xK2mQ9.js`.split(/\s+/);
      const served = await serveAt(server, url, options);
      const plain = named(["index.html", "404.html"]);
      // A hash may happen to look like a word, and is then known by the chunk that loads it.
      const lazy = { "lazy/index-B7xK2mQ9.js": 'import("./more-jijdw_ai.js")', "lazy/more-jijdw_ai.js": "more" };
      await served.publish(1, { ...plain, ...lazy, ...named([...chunks, ...others]) });
      for (const id of [2, 3, 4, 5]) await served.publish(id, plain);
      const cacheOf = (path) => ({ "cache-control": path.startsWith("_") ? forever : "no-cache" });
      await runTable(served, [
        ...chunks.map((path) => [encodeURI(`/${path}`), found(path, cacheOf(path))]),
        ["/lazy/more-jijdw_ai.js", found("more", { "content-type": expect.stringMatching(/javascript/) })],
        ["/a-bcdefgh1.mjs", { "content-type": expect.stringMatching(/javascript/) }],
        ...others.map((path) => [`/${path}`, missing]),
      ]);
      await served.publish(6, plain);
      await runTable(served, [[`/${chunks[0]}`, missing]]);
    },
  );

  test("it says that nothing is published, and then follows each switch, whatever a visitor has cached", async () => {
    const { get, publish, site } = await serveAt(server, "http://example.com:PORT");
    expect(await get("/")).toMatchObject({
      status: 503,
      body: expect.stringContaining("Nothing is published"),
      "content-type": "text/plain",
    });
    await publish(1, { "index.html": "good" });
    await publish(2, { "index.html": "bad!" });
    const { etag, "last-modified": modified } = await get("/");
    const validators = [{ "if-none-match": etag }, { "if-modified-since": modified }];
    expect(await get("/", { headers: validators[0] })).toMatchObject({ status: 304 });
    await site.rollback(2);
    for (const headers of validators) expect(await get("/", { headers })).toMatchObject(found("good"));
  });

  test("no request leads off the site, or to the root's own files", async () => {
    const { get, publish, web } = await serveAt(server, "http://example.com:PORT");
    await publish(1, build);
    for (const path of ["//evil.example/%2e%2e/docs", "///docs", "/docs?%0d%0aSet-Cookie:a"]) {
      const { location = "/", "set-cookie": cookie } = await get(path);
      expect([new URL(location, "http://example.com").host, cookie], path).toEqual(["example.com", undefined]);
    }
    for (const path of ["/journal.jsonl", "/../journal.jsonl", "/%2e%2e/journal.jsonl", "/earlier/1/index.html"]) {
      expect((await get(path)).status, path).toBeGreaterThanOrEqual(400);
    }
    const other = await ask(web, "/", { host: "other.example.org" }).catch(() => ({ body: "" }));
    expect(other.body).toBe("");
  });
});
