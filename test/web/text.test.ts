import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeSite, scratch } from "../rig/pawl.ts";
import { makePreviews } from "../rig/previews.ts";
import { ask, startBlock } from "../rig/web-blocks.ts";
import { blockFor, builders, servers } from "./rig.ts";

const longHost = `${"a".repeat(63)}.${"b".repeat(63)}.example.com`;

describe.each(servers)("%s", (server) => {
  const odd = `my site;#1 'é' (b)${server === "nginx" ? " * [a]" : ""}`;
  const serve = (host, rest) =>
    startBlock(server, (port) => builders[server](blockFor(`http://${host}:${port}`, rest)));

  test("a root and a web root stay text", async () => {
    const site = await makeSite({ root: join(scratch(), odd) });
    const web = await serve("example.com", { root: site.root, webRoot: odd });
    const page = '<script src="a-B7xK2mQ1.js"></script>';
    await site.publish(1, { [`${odd}/index.html`]: page, [`${odd}/a-B7xK2mQ1.js`]: "old" }, "--web-root", odd);
    const get = async (path) => (await ask(web, path, { host: "example.com" })).body;
    expect(await get("/route")).toBe(page);
    await site.publish(2, { [`${odd}/index.html`]: "new", [`${odd}/a.html`]: "a" }, "--web-root", odd);
    expect([await get("/"), await get("/a"), await get("/a-B7xK2mQ1.js")]).toEqual(["new", "a", "old"]);
  });

  test("so does a root of previews", async () => {
    const root = await makePreviews(makeSite, { root: join(scratch(), odd) });
    const web = await serve("pr-$PAWL_PREVIEW.example.net", { root: root.root });
    await root.preview("mr-1").publish(1);
    expect((await ask(web, "/", { host: "pr-mr-1.example.net" })).body).toBe("page 1");
  });

  test.each([
    `${"a".repeat(34)}.example.com`,
    `${"a".repeat(35)}.example.com`,
    longHost,
    "xn--bcher-kva.example",
    "[::1]",
  ])("the host may be %s", async (host) => {
    const site = await makeSite();
    await site.publish(1);
    expect((await ask(await serve(host, { root: site.root }), "/", { host })).body).toBe("page 1");
  });

  test("a URL's path stays text", async () => {
    const site = await makeSite();
    await site.publish(1);
    const path = `/${encodeURIComponent('a$host {$HOME}"\\; (é)+\n}')}`;
    const web = await startBlock(server, (port) =>
      builders[server](blockFor(`http://example.com:${port}${path}`, { root: site.root })),
    );
    expect((await ask(web, `${path}/`, { host: "example.com" })).body).toBe("page 1");
  });

  test("what a web server would read as a variable is refused", () => {
    for (const text of ["$host", "{host}", '"', "a\nb", "a\\"]) {
      for (const block of [
        blockFor("http://example.com", { root: `/srv/${text}` }),
        blockFor("http://example.com", { root: "/srv/site", webRoot: text, kind: "php" }),
      ]) {
        expect(() => builders[server](block), text).toThrow(/cannot stand/);
      }
    }
  });
});

test("so is what Caddy would read as a pattern", () => {
  expect(() => builders.caddy(blockFor("http://example.com", { root: "/srv/[a]" }))).toThrow(/as a pattern/);
});
