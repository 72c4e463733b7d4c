import { expect, test } from "vitest";
import { freePort } from "../rig/daemon.ts";
import { pawlUnder, replacing } from "../rig/namespace.ts";
import { expectLeftLive, expectRolledBack, makeLiveSite } from "./served.ts";

const text = ["--check-body", "page 2"];
const noPage = { tree: { "a.txt": "2" }, flags: ["--allow", "/index.html"] };
const unpublished = 'add_header Pawl-Block static always; return 503 "Nothing is published here yet.";';
const pinned = (site) => `location / { root ${site.path("releases", site.live())}; }`;

test.for([
  ["status 502", { settings: "location = / { return 502; }" }, /status 502/],
  ["an empty front page", { tree: { "index.html": "\n" } }, /empty HTML page/],
  ["no front page", noPage, /status 403.*no front page/],
  ["a redirect to a page that it lacks", { settings: "location = / { return 302 /en/; }" }, /status 404.*\/en\//],
  ["another text", { flags: ["--check-body", "build-2"] }, /does not have the release's text/],
  ["a page that hangs up, beside its marker", { settings: "location = / { return 444; }" }, /No connection/],
  ["an app that hangs up", { settings: "return 444;", flags: text }, /No connection/],
])("a release with %s is rolled back", async ([, { settings, tree, flags = [] }, cause], context) => {
  const site = await makeLiveSite(context, { settings });
  expectRolledBack(site, await site.publishNext(tree, ...flags), cause);
});

test.for([
  ["a password", { settings: "return 401;", flags: text }, /status 401.*PAWL_CHECK_AUTH/],
  ["a wrong password", { settings: "return 401;", flags: ["--check-auth", "me:bad"] }, /status 401.*sent, and refused/],
  ["a limit on requests", { settings: "return 429;", flags: text }, /status 429.*limit/],
  ["a denied marker", { settings: "location ~ txt$ { deny all; }" }, /marker.* is denied/],
  ["a denied front page", { settings: "location = / { deny all; }" }, /has "index.html", and it is not served/],
  ["a URL that serves another directory", { settings: pinned }, /does not serve 2-.*root's current/],
  ["a URL that serves nothing", { settings: "return 404;", ...noPage }, /status 404/],
  ["a block for another root", { settings: unpublished }, /finds no release, so it serves another root/],
  ["a loop in the settings", { settings: "return 302 $request_uri;" }, /redirects do not end/],
  ["a web server that hangs up on files", { settings: "return 444;" }, /No connection/],
])("%s causes no rollback", async ([, { settings, tree, flags = [] }, cause], context) => {
  const site = await makeLiveSite(context, { settings });
  expectLeftLive(site, await site.publishNext(tree, ...flags), cause);
});

test("a closed port undoes an app, but TLS, DNS, a proxy or the runner's network does not", async (context) => {
  const site = await makeLiveSite(context);
  const closed = `http://127.0.0.1:${await freePort()}`;
  const args = [
    "publish",
    site.build({ "index.html": "page 2" }),
    "--pipeline-id",
    2,
    "--rollback-unverified",
    ...text,
  ];
  const offline = ["unshare", "--net", ...replacing("/etc/nsswitch.conf", "hosts: files\n")];
  const publish = (env, prefix = ["env"]) => pawlUnder(prefix, args, { ...site.env, ...env });
  expectLeftLive(site, await publish({ PAWL_URL: site.nginx.url.replace("http", "https") }), /TLS failed/);
  expectLeftLive(site, await publish({ PAWL_URL: "http://site.invalid" }, offline), /DNS lookup failed/);
  expectLeftLive(site, await publish({}, offline), /runner can reach that network/);
  expectLeftLive(site, await publish({ HTTP_PROXY: closed }), /No connection.*proxy/);
  expectRolledBack(site, await publish({ PAWL_URL: closed }), /No connection.*ECONNREFUSED/);
});

test("neither the check nor the refusal of a lost front page points at an app's internals", async (context) => {
  const site = await makeLiveSite(context);
  const next = { "server.js": "listen()", ".next/server/app/index.html": "2" };
  const refused = await site.publishNext(next);
  const checked = await site.publishNext(next, "--allow", "/index.html");
  expect([refused.outcome, checked.outcome]).toEqual(["invalid", "unverified"]);
  expect(refused.message + checked.message).not.toContain(".next");
});
