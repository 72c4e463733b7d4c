import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { serve } from "../rig/served.ts";

test("verify names each file that was edited, added or removed, even if it kept its size and time", async () => {
  const site = await makeSite();
  await site.publish(101, { "index.html": "page 101", "old.css": "a", "same.css": "b" });
  expect(await site.run("verify")).toMatchObject({ outcome: "done", check: "skipped" });
  const page = site.path("current/index.html");
  const { atime, mtime } = statSync(page);
  writeFileSync(page, "page 1o1");
  utimesSync(page, atime, mtime);
  writeFileSync(site.path("current/extra.php"), "");
  rmSync(site.path("current/old.css"));
  const message = expect.stringMatching(/Altered or missing: "old.css", "index.html".\n +Strays.*: "extra.php"./);
  expect(await site.run("verify")).toMatchObject({ outcome: "unverified", message });
});

test("given a URL, verify checks what visitors get, and records nothing", async () => {
  const [site, other] = [await makeSite(), await makeSite({ init: false })];
  await other.run("init", "--project", "another", "--generation", 0);
  for (const each of [site, other]) {
    await each.publish(101);
    await serve(each);
  }
  const journal = site.journal();
  expect(await site.run("verify")).toMatchObject({ outcome: "done", check: "live" });
  const elsewhere = await site.run("verify", "--url", other.env.PAWL_URL, "--check-timeout", 0);
  expect(elsewhere).toMatchObject({ outcome: "unverified", check: "failed" });
  expect(site.journal()).toEqual(journal);
});
