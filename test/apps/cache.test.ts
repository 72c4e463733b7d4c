import { expect, test } from "vitest";
import { freePort } from "../rig/daemon.ts";
import { inCheckout } from "../rig/gitlab-ci-local.ts";
import { needRoot } from "../rig/namespace.ts";
import { makeUserSite } from "../rig/users.ts";
import { serveBlock, webBlock } from "../rig/web-blocks.ts";
import { blocksOf, makeRepository, npmPackage, saveHook } from "./example.ts";

const [pipeline, proxy, hook] = blocksOf("Behind a cache");

const oddName = "-a [1] 100% é's?#\n.txt";

const source = (id) => ({
  "main.js": `document.body.append("script ${id}");`,
  "public/docs/index.html": `docs ${id}`,
  [`public/${oddName}`]: `odd ${id}`,
});

const files = {
  ...npmPackage({ build: `${inCheckout("node_modules/.bin/vite")} build` }),
  "index.html": '<!doctype html><title>Shop</title><script type="module" src="/main.js"></script>',
};

/** What a visitor gets of each thing that a pipeline changes. */
async function visit(web) {
  const [script] = /\/assets\/[\w-]+\.js/.exec(await web.get("/?from=newsletter"));
  const bodies = await Promise.all([script, "/docs/", `/${encodeURIComponent(oddName)}`].map(web.get));
  return bodies.map((body) => /(?:script|docs|odd) (\d+)/.exec(body)?.[1]).join();
}

test("a Vite site is served by Caddy, and by a cache that a hook purges, after a rollback too", async (context) => {
  needRoot(context);
  const site = await makeUserSite();
  const publish = makeRepository(site, pipeline, files);
  const caddy = await serveBlock(webBlock("A static site", "caddy"), site);
  const first = await publish(101, { ...source(101), "public/offer.txt": "offer" });
  expect(first, first.stderr).toMatchObject({ outcome: "accepted", check: "live" });
  expect(await visit(caddy)).toBe("101,101,101");

  const purgePort = await freePort();
  const local = (text) =>
    text.replace(/8080|8081/g, (port) => (port === "8080" ? caddy.port : purgePort)).replace("/var/cache/", "");
  const cache = await serveBlock({ server: "nginx", text: local(proxy) }, site);
  const statusOf = async (path) => (await fetch(cache.url + path)).status;
  expect([await visit(cache), await cache.get(), await statusOf("/offer.txt")]).toMatchObject([
    "101,101,101",
    expect.stringContaining("Shop"),
    200,
  ]);
  const unpurged = await publish(102, { ...source(102), "public/offer.txt": null });
  expect(unpurged).toMatchObject({ outcome: "accepted", check: "cached" });
  expect([await visit(cache), await statusOf("/offer.txt")]).toEqual(["101,101,101", 200]);

  saveHook(site, "after-switch", local(hook));
  expect(await publish(102)).toMatchObject({ outcome: "already-live", check: "live" });
  expect([await visit(cache), await statusOf("/offer.txt")]).toEqual(["102,102,102", 404]);
  expect(await publish(103, source(103))).toMatchObject({ outcome: "accepted", check: "live" });
  expect(await visit(cache)).toBe("103,103,103");
  expect(await site.rollback(103, "--to", 101)).toMatchObject({ outcome: "rolled-back", check: "live" });
  expect([await visit(cache), await statusOf("/offer.txt")]).toEqual(["101,101,101", 200]);
});
