import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { serve } from "../rig/web.ts";
import { check, serveApp, serveFiles } from "./visit.ts";

const leak = (path) => ({
  outcome: "unverified",
  check: "failed",
  message: expect.stringMatching(`root's own files are public: \\S+:\\d+${path} can be fetched`),
});

test("the check fails wherever the URL shows that the root is served", async () => {
  const site = await makeSite({ env: { PAWL_NO_CHECK: "", PAWL_CHECK_TIMEOUT: "3600" } });
  const tree = { "public/index.html": "1" };
  const root = await serve(`root ${site.root};`);
  const first = await site.publish(1, tree, "--web-root", "public", "--url", `${root.url}/current/public`);
  expect(first).toMatchObject(leak("/journal.jsonl"));
  const verify = (url) => site.run("verify", "--url", url);
  expect(await verify(root.url)).toMatchObject(leak("/journal.jsonl"));
  expect(await site.run("doctor", "--url", root.url)).toMatchObject({ outcome: "unverified" });

  const above = await serve(`root ${site.dir}; location ~ jsonl$ { deny all; }`);
  const apex = await serve(`return 301 ${above.url}$request_uri;`);
  expect(await verify(`${apex.url}/root/current/public/`)).toMatchObject(leak("/root/max-generation"));
  const rewritten = await serve(
    `root ${site.root}; try_files /current/public$uri /current/public$uri/index.html $uri =404;`,
  );
  expect(await verify(rewritten.url)).toMatchObject(leak("/journal.jsonl"));
});

test("a leak causes no rollback, unless the release is broken too", async () => {
  const { url } = await serveFiles({ "max-generation": "101\n", "current/index.html": "build-101" });
  const find = (path, text) => check(url + path, { generation: 101, check_body: text });
  expect(await find("/current/", "build-101")).toMatchObject({ check: "failed", mayRollBack: false });
  expect(await find("/", "build-101")).toMatchObject({ check: "failed", mayRollBack: false });
  const both = await find("/current/", "build-102");
  expect(both).toMatchObject({ problem: expect.stringMatching(/are public.*\nWrong content/), mayRollBack: true });
});

test("neither a fallback page nor the site's own file of that name is a leak", async () => {
  const servers = [
    await serveFiles({ "index.html": "101\n" }, "try_files $uri /index.html;"),
    await serveApp((_, response) => response.end("101\n")),
    await serveFiles({ "index.html": "1", "journal.jsonl": '{"format":1,"day":"Monday"}\n', "max-generation": "7\n" }),
  ];
  for (const { url } of servers) expect(await check(url, { generation: 101 })).toMatchObject({ check: "live" });
});
