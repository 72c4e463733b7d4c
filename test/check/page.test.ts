import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { limits } from "../../src/check/limits.ts";
import { pawlUnder, replacing } from "../rig/namespace.ts";
import { makeCertificate, serve } from "../rig/web.ts";
import { expectQuiet, expectRolledBack, expectWarning, makeLiveSite } from "./served.ts";

const script = "assets/index-B4x9kQ2z.js";
const loading = (src) => `<script type="module" src="${src}"></script>`;
const page = { "index.html": loading(`/${script}`), "404.html": "" };
const whole = { ...page, [script]: "1" };
const fromEarlier = ({ root }) =>
  `location /assets/ { root ${root}; try_files /current$uri /earlier/1$uri /earlier/2$uri =404; }`;

test("a page whose script only earlier/ has warns at each publish", async (context) => {
  const site = await makeLiveSite(context, { first: whole, settings: fromEarlier });
  const cause = /lacks: "\/assets\/index-B4x9kQ2z.js".*works today.*within four publishes/;
  expectWarning(site, await site.publishNext(page), cause);
  expectWarning(site, await site.publish(3, page), cause);
  expectQuiet(site, await site.publish(4, whole));
});

test("a script that an app or a shared path serves is not taken for one of earlier/", async (context) => {
  const app = await makeLiveSite(context, { settings: "location /assets/ { return 200 1; }" });
  expectQuiet(app, await app.publishNext(page));
  const site = await makeLiveSite(context, { first: whole, settings: fromEarlier });
  await site.as.deploy(`mkdir -p shared/assets; echo 1 >shared/${script}; chmod -R a+rX shared`);
  expectQuiet(site, await site.publishNext(page, "--shared", "assets/"));
});

const policy = "default-src *; upgrade-insecure-requests";
const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
const insecure = (host) => loading(`http://${host}/${script}`);

test.for([
  ["at http:// on its own host", insecure, "", expectRolledBack, /mixed content.*base URL.*https:\/\/site.test/],
  ["at localhost", () => insecure("localhost:1313"), "", expectRolledBack, /localhost:1313.*own machine.*base URL/],
  [
    "below a <base> at [::1]",
    () => `<base href="http://[::1]/">${loading(script)}`,
    "",
    expectRolledBack,
    /own machine/,
  ],
  [
    "of no weight at 127.0.0.1",
    () => '<script src="//127.0.0.1:35729/reload.js"></script>',
    "",
    expectWarning,
    /own machine/,
  ],
  ["that a header upgrades", insecure, `add_header Content-Security-Policy "${policy}";`, expectQuiet],
  ["that a <meta> upgrades", (host) => meta + insecure(host), "", expectQuiet],
  ["on another's host", () => insecure("other.test"), "", expectQuiet],
])("an https page with a script %s", async ([, html, more, expected, cause], context) => {
  const site = await makeLiveSite(context);
  const { ca, settings } = await makeCertificate("DNS:site.test");
  const { port } = await serve(`root ${site.path("current")}; ${settings} ${more}`, { listen: "ssl" });
  const build = site.build({ ...whole, "index.html": html(`site.test:${port}`) });
  const args = ["publish", build, "--pipeline-id", 2, "--rollback-unverified", "--check-ca", ca];
  const env = { ...site.env, PAWL_URL: `https://site.test:${port}` };
  expected(site, await pawlUnder(replacing("/etc/hosts", "127.0.0.1 site.test\n"), args, env), cause);
});

test("a site on this machine may load a script from another port of it", async (context) => {
  const site = await makeLiveSite(context);
  expectQuiet(site, await site.publishNext({ ...whole, "index.html": insecure("localhost:1313") }));
});

const stale = /likely cause is its "index.html.gz"/;

test.for([
  ["is that page", () => gzipSync(page["index.html"]), "", expectQuiet],
  [
    "needs a script that is gone",
    () => gzipSync(loading("/gone.js")),
    "",
    expectRolledBack,
    /gone.js.*\n.*index.html.gz/,
  ],
  ["is another page that works", () => gzipSync("old"), "", expectWarning, stale],
  ["unpacks to more than is read", () => gzipSync("a".repeat(limits.pageBytes * 2)), "", expectWarning, stale],
  ["is not gzip", () => "plain text", "", expectRolledBack, /cannot be unpacked/],
  [
    "is not sent, as each page is rewritten",
    () => gzipSync("old"),
    "location / { gzip_static off; gzip on; sub_filter module MODULE; }",
    expectQuiet,
  ],
])("a page whose .gz %s", async ([, packed, more, expected, cause], context) => {
  const site = await makeLiveSite(context, { settings: `gzip_static on; ${more}` });
  expected(site, await site.publishNext({ ...whole, "index.html.gz": packed() }), cause);
});

test("a .gz of the release before is named beside the cache", async (context) => {
  const site = await makeLiveSite(context, { first: { "index.html": "1" }, settings: "gzip_static on;" });
  const result = await site.publishNext({ "index.html": "2", "index.html.gz": gzipSync("1") });
  expect(result).toMatchObject({ check: "cached", message: expect.stringMatching(stale) });
});
