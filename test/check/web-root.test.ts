import { expect, test } from "vitest";
import { expectLeftLive, expectQuiet, expectRolledBack, makeLiveSite } from "./served.ts";

const page = { "public/index.html": "build-2" };
const app = { ...page, "app.php": "<?php connect();" };
const withNotes = { ...app, "notes.md": "Ours alone" };
const flags = ["--web-root", "public", "--shared", ".env"];
const hiding = String.raw`location ~ /\.|\.php$ { return 404; }`;
const roots = (site, right = "public") => `is served from "${site.root}/current". Make "${site.root}/current/${right}"`;

async function makeSiteWithSecret(context, options) {
  const site = await makeLiveSite(context, { first: page, firstFlags: ["--web-root", "public"], ...options });
  await site.as.deploy("mkdir -p shared; echo KEY=hunter2 > shared/.env");
  return site;
}

test("a block whose root is the release makes its files public", async (context) => {
  const site = await makeSiteWithSecret(context);
  const result = await site.publishNext(app, ...flags);
  expectLeftLive(site, result, /Files outside the web root are public: \S+\/app.php can be fetched/);
  expect(result.message).toContain(roots(site));
  expect(result.message).not.toMatch(/can enter|status 403/);
  // Neither has the build at hand.
  for (const command of ["verify", "doctor"]) {
    expect(await site.run(command)).toMatchObject({
      outcome: "unverified",
      message: expect.stringContaining(roots(site)),
    });
  }
});

test.for([[[]], [["--check-body", "build-2"]]])(
  "the marker shows a wrong root where the block hides every other file (%j)",
  async ([more], context) => {
    const site = await makeSiteWithSecret(context, { settings: hiding });
    const result = await site.publishNext(app, ...flags, ...more);
    expectLeftLive(site, result, /has the wrong root/);
    expect(result.message).toContain(roots(site));
    expect(result.message).not.toMatch(/can enter|status 403/);
  },
);

test("a root between the release and its web root is named", async (context) => {
  const site = await makeLiveSite(context, { served: "app" });
  const result = await site.publishNext({ "app/web/index.html": "2", "app/db.yml": "x" }, "--web-root", "app/web");
  expectLeftLive(site, result, /\/db.yml can be fetched. \S+ is served from "\S+\/current\/app". Make "\S+\/app\/web"/);
});

test.for([
  ["a file of the build", withNotes, "notes.md"],
  ["a shared .env", { ...app, "public/index.php": "<?php" }, ".env"],
])("a URL that ends in the web root has %s above it", async ([, tree, file], context) => {
  const site = await makeSiteWithSecret(context);
  const result = await site.publishNext(tree, ...flags, "--url", `${site.nginx.url}/public`);
  expectLeftLive(site, result, `public: ${site.nginx.url}/${file} can be fetched`);
  expect(result.message).toContain(roots(site));
  expect(JSON.stringify([result, site.journal()])).not.toContain("hunter2");
});

test("a block that falls back to the release fails, and a release that is broken too is rolled back", async (context) => {
  const settings = "try_files /public$uri/index.html /public$uri $uri =404;";
  const site = await makeSiteWithSecret(context, { settings });
  const result = await site.publishNext({ ...withNotes, "public/index.html": " " }, ...flags);
  expectRolledBack(site, result, /notes.md can be fetched.*\n.*empty HTML page/);
});

test.for([
  ["that also answers under /public/", (site) => `location /public/ { root ${site.path("current")}; }`, "/public/"],
  ["that has a fallback page", () => "try_files $uri /index.html;", ""],
])("a site %s is green", async ([, settings, path], context) => {
  const site = await makeSiteWithSecret(context, { settings, served: "public" });
  const tree = {
    ...withNotes,
    LICENSE: "MIT",
    "public/LICENSE": "MIT",
    NEWS: "new",
    "public/NEWS": { link: "../NEWS" },
  };
  expectQuiet(site, await site.publishNext(tree, ...flags));
  expectQuiet(site, await site.publish(3, tree, ...flags, "--url", site.nginx.url + path));
});

test.for([
  [
    "dropped",
    "public",
    { "index.html": "2" },
    [],
    /from "public" to the build's top.*--web-root public again.*setup --serve with no --web-root/,
  ],
  [
    "changed",
    "public",
    { "www/index.html": "2" },
    ["--web-root", "www"],
    /from "public" to "www".*setup --serve with --web-root www/,
  ],
  [
    "added, which makes files public,",
    "",
    withNotes,
    ["--web-root", "public"],
    /top to "public".*no --web-root again.*\n.*are public/,
  ],
])("a web root that was %s is named, and rolled back", async ([, served, tree, now, cause], context) => {
  const before = served ? { first: page, firstFlags: ["--web-root", served] } : {};
  const site = await makeLiveSite(context, { served, ...before });
  expectRolledBack(site, await site.publishNext(tree, ...now), cause);
  await site.publish(3, tree, ...now);
  for (const command of ["verify", "doctor"]) expect((await site.run(command)).message).toMatch(cause);
});

test.for([
  ["a password", "return 401;", /status 401/],
  ["a script's type", "types { text/html html; }", /refuse that type/],
])("a new web root is not blamed for %s", async ([, settings, cause], context) => {
  const site = await makeLiveSite(context, { served: "public", settings });
  const tree = { "public/index.html": '<script type="module" src="a.js"></script>', "public/a.js": "1" };
  const result = await site.publishNext(tree, "--web-root", "public");
  expectLeftLive(site, result, cause);
  expect(result.message).not.toContain("web root changed");
});
