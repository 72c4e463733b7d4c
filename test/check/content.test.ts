import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { listen } from "../rig/listener.ts";
import { scratch, startPawl } from "../rig/pawl.ts";
import { makeServedSite, serve } from "../rig/web.ts";

const failure = (pattern) => ({ outcome: "unverified", check: "failed", message: expect.stringMatching(pattern) });

test("a site that serves the release is live, on a retry too, and the journal says so", async () => {
  const site = await makeServedSite();
  expect(await site.publish(1)).toMatchObject({ outcome: "accepted", check: "live" });
  expect(await site.publish(1)).toMatchObject({ outcome: "already-live", check: "live" });
  expect(site.journal().at(-1)).toMatchObject({ event: "check", check: "live" });
});

test("a cache that still serves the last release gives cached, on a retry too", async () => {
  const site = await makeServedSite();
  const cache = await serve(
    `location / { proxy_pass ${site.nginx.url}; proxy_cache pages; proxy_cache_valid 200 1h;
      add_header X-Cache $upstream_cache_status; }`,
    { http: `proxy_cache_path ${scratch()}/cache keys_zone=pages:1m;` },
  );
  Object.assign(site.env, { PAWL_URL: cache.url, PAWL_CHECK_TIMEOUT: "30" });
  expect(await site.publish(1)).toMatchObject({ check: "live" });
  const cached = { check: "cached", exitCode: 0, message: expect.stringMatching(/warning: .*x-cache: HIT/s) };
  expect(await site.publish(2)).toMatchObject({ outcome: "accepted", ...cached });
  expect(await site.publish(2)).toMatchObject({ outcome: "already-live", ...cached });
  expect(await cache.get()).toBe("page 1");
});

test("a front page that did not change is not taken for a cached one", async () => {
  const site = await makeServedSite();
  await site.publish(1, { "index.html": "same" });
  expect(await site.publish(2, { "index.html": "same", new: "x" })).toMatchObject({ check: "live" });
});

/** Starts a publish whose check fails for as long as the site answers 503, and waits until it polls. */
async function publishWhileDown() {
  const site = await makeServedSite(({ dir }) => `if (!-f ${dir}/up) { return 503; }`);
  const args = ["publish", site.build({ "index.html": "1" }), "--pipeline-id", 1, "--check-timeout", 100, "--json"];
  const child = startPawl(args, { env: site.env });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  await until(() => log.includes("Waiting up to"));
  return { site, result: async () => JSON.parse((await child).stdout) };
}

test("the check waits for a site that comes up late", async () => {
  const { site, result } = await publishWhileDown();
  writeFileSync(`${site.dir}/up`, "");
  expect(await result()).toMatchObject({ outcome: "accepted", check: "live" });
});

test("a switch that comes before the check passes gives superseded", async () => {
  const { site, result } = await publishWhileDown();
  const { release } = await site.publish(2, undefined, "--no-check");
  expect(await result()).toMatchObject({ outcome: "accepted", check: "superseded", live: release });
});

test("old content does not pass, even behind a single-page app's fallback", async () => {
  const site = await makeServedSite();
  const old = site.path("releases", (await site.publish(1)).release);
  const pinned = await serve(`root ${old};`);
  const fallback = await serve(`root ${old}; try_files $uri /index.html;`);
  const result = await site.publish(2, undefined, "--url", pinned.url);
  expect(result).toMatchObject({ ...failure(/Wrong content.*status 404/), exitCode: 84, live: site.live() });
  expect(await site.publish(2, undefined, "--url", fallback.url)).toMatchObject(failure(/Wrong content.*fallback/));
  expect(site.journal().at(-1)).toMatchObject({ check: "failed", problem: expect.stringContaining("Wrong content") });
});

test("a single-page app that is served from current passes", async () => {
  const site = await makeServedSite(() => "try_files $uri /index.html;");
  expect(await site.publish(1)).toMatchObject({ check: "live" });
});

test("redirects are followed, and a loop is named", async () => {
  const site = await makeServedSite(() => "location = / { return 302 /en/; }");
  const apex = await serve(`return 301 ${site.nginx.url}$request_uri;`);
  expect(await site.publish(1, { "en/index.html": "1" }, "--url", apex.url)).toMatchObject({ check: "live" });
  for (const target of ["$request_uri", "/more$request_uri"]) {
    const loop = await serve(`return 302 ${target};`);
    expect(await site.run("verify", "--url", loop.url)).toMatchObject(failure(/redirects do not end/));
  }
});

test("a site under a sub-path passes, however its URL ends", async () => {
  const site = await makeServedSite(
    ({ root }) => `location / { return 404; } location /docs/ { alias ${root}/current/; }`,
  );
  for (const path of ["/docs", "/docs/", "/docs/index.html"]) {
    expect(await site.publish(1, undefined, "--url", site.nginx.url + path), path).toMatchObject({ check: "live" });
  }
});

test("--check-path stands in for a missing front page", async () => {
  const site = await makeServedSite();
  const tree = { "api/état 1.json": "{}" };
  expect(await site.publish(1, tree)).toMatchObject(failure(/HTTP status 403.*--check-path/));
  expect(await site.publish(1, tree, "--check-path", "/api/état 1.json")).toMatchObject({ check: "live" });
  expect(await site.publish(2, tree, "--check-path", "../x", "--url", `${site.nginx.url}/docs`)).toMatchObject({
    outcome: "invalid",
  });
});

test("a first build with its page in a subdirectory is pointed at that", async () => {
  const site = await makeServedSite();
  const result = await site.publish(1, { "browser/index.html": "1", "licenses.txt": "MIT" });
  expect(result).toMatchObject(failure(/front page in "browser\/".*--web-root browser/));
  expect(result.message).not.toContain("--check-path");
});

test("a marker name from the server cannot send the check to another site", async () => {
  const site = await makeServedSite();
  const other = await listen(createServer((_, response) => response.end()));
  await site.publish(1);
  const [meta] = readdirSync(site.path(".pawl/meta"));
  writeFileSync(site.path(".pawl/meta", meta, "marker"), `./\\\\127.0.0.1:${other.port}`);
  expect(await site.run("verify")).toMatchObject(failure(/Wrong content/));
  expect(other.sockets.length).toBe(0);
});

test("--rollback-unverified leaves a release live when a challenge answered in its place", async () => {
  const site = await makeServedSite(() => "add_header cf-mitigated challenge always; return 403;");
  await site.publish(1, undefined, "--no-check");
  const result = await site.publish(2, undefined, "--rollback-unverified");
  expect(result).toMatchObject({
    ...failure(/Cloudflare answered.*not rolled back.*stays live/s),
    live: result.release,
  });
  expect(site.page()).toBe("page 2");
});
