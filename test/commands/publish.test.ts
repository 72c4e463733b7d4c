import { readFileSync, readlinkSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { poll, serve } from "../rig/served.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";

const sshd = await sshdForFile();

describe.each([
  ["SSH", sshd],
  ["a local target", undefined],
])("over %s", (_, sshd) => {
  test("a late pipeline is stale, and a retry is already live", async () => {
    const site = await makeSite({ sshd });
    const nginx = await serve(site);
    const first = await site.publish(102);
    expect(first).toMatchObject({ outcome: "accepted", exitCode: 0, check: "live", generation: 102, state: "settled" });
    expect(first.release).toMatch(/^102-[\da-f]{8}$/);
    const late = await site.publish(101);
    expect(late).toMatchObject({ outcome: "stale-rejected", exitCode: 80, live: first.release, generation: 102 });
    expect(late.message.split("\n")[0]).toBe(`The site did not change and serves ${first.release}.`);
    expect(await site.publish(102)).toMatchObject({ outcome: "already-live", exitCode: 0, check: "live" });
    expect(await nginx.get()).toBe("page 102");
    expect(readlinkSync(site.path("current"))).toBe(`releases/${first.release}`);
    expect(readFileSync(site.path("max-generation"), "utf8")).toBe("102\n");
  });

  test("pipelines in order are both accepted, and a rebuild needs a new one", async () => {
    const site = await makeSite({ sshd });
    expect((await site.publish(101)).outcome).toBe("accepted");
    expect((await site.publish(102)).outcome).toBe("accepted");
    const rebuild = await site.publish(102, { "index.html": "rebuilt" });
    expect(rebuild).toMatchObject({ outcome: "stale-rejected", message: expect.stringContaining("new pipeline") });
    expect(site.page()).toBe("page 102");
  });
});

test("a reader never sees a missing or half-written page", async () => {
  const site = await makeSite();
  const nginx = await serve(site);
  const page = (id) => `${id}`.repeat(100_000);
  await site.publish(1, { "index.html": page(1) });
  const stop = poll(nginx.url);
  for (let id = 2; id <= 9; id++) await site.publish(id, { "index.html": page(id) }, "--keep-releases", 1);
  const answers = await stop();
  expect(answers.filter(({ status, body }) => status !== 200 || body !== page(body[0]))).toEqual([]);
  expect(new Set(answers.map(({ body }) => body[0])).size).toBeGreaterThan(1);
});

test("a file that changed but kept its size and time is sent", async () => {
  const site = await makeSite();
  const dir = site.build({ "index.html": "aaaa" });
  const file = join(dir, "index.html");
  utimesSync(file, 1e9, 1e9);
  await site.run("publish", dir, "--pipeline-id", 1);
  writeFileSync(file, "bbbb");
  utimesSync(file, 1e9, 1e9);
  await site.run("publish", dir, "--pipeline-id", 2);
  expect(site.page()).toBe("bbbb");
});

test("nginx answers 304 for an unchanged page only, even when two pages swap", async () => {
  const site = await makeSite();
  const nginx = await serve(site);
  const status = async (path, headers) => (await fetch(nginx.url + path, { headers, cache: "force-cache" })).status;
  const seen = [];
  for (const [index, [a, b]] of ["12", "21", "34", "12"].entries()) {
    await site.publish(index + 1, { "index.html": a, "b.html": b, "same.html": "s" });
    for (const [path, headers] of seen)
      expect(await status(path, headers), path).toBe(path === "/same.html" ? 304 : 200);
    for (const path of ["/index.html", "/b.html", "/same.html"]) {
      const { headers } = await fetch(nginx.url + path);
      seen.push([path, { "if-none-match": headers.get("etag") }]);
      seen.push([path, { "if-modified-since": headers.get("last-modified") }]);
    }
  }
});

test("a passport must fit the build and the pipeline", async () => {
  const site = await makeSite();
  const dir = site.build({ "index.html": "packed" });
  const passport = ["--passport", join(dir, "passport.json")];
  const packed = await site.run("pack", dir, ...passport, "--pipeline-id", 7, "--project", "test");
  expect(JSON.parse(readFileSync(passport[1], "utf8"))).toEqual({
    format: 1,
    release: packed.release,
    pipeline_id: 7,
    project: "test",
    stream: "production",
    digest: expect.stringMatching(new RegExp(`^${packed.release.slice(2)}`)),
  });
  expect((await site.run("publish", dir, ...passport, "--pipeline-id", 8)).outcome).toBe("invalid");
  expect((await site.run("publish", dir, ...passport, "--project", "other")).outcome).toBe("refused");
  writeFileSync(join(dir, "index.html"), "edited");
  const altered = await site.run("publish", dir, ...passport);
  expect(altered).toMatchObject({ outcome: "invalid", exitCode: 2, message: expect.stringContaining("altered") });
  expect(site.journal().at(-1).command).toBe("init");
  writeFileSync(join(dir, "index.html"), "packed");
  expect(await site.run("publish", dir, ...passport)).toMatchObject({ outcome: "accepted", release: packed.release });
  expect(statSync(site.path("current/passport.json"), { throwIfNoEntry: false })).toBeUndefined();
});

test("--rollback-unverified returns to the previous release, and still fails", async () => {
  const site = await makeSite({ sshd });
  const nginx = await serve(site);
  const good = await site.publish(1);
  const flags = ["--allow", "index.html", "--check-timeout", 0];
  const failed = await site.publish(2, { "other.html": "x" }, ...flags, "--rollback-unverified");
  expect(failed).toMatchObject({
    outcome: "unverified",
    exitCode: 84,
    check: "failed",
    live: good.release,
    generation: 2,
  });
  expect(await nginx.get()).toBe("page 1");
  expect(site.journal().at(-2)).toMatchObject({ outcome: "rolled-back", expect: failed.release });
  expect(failed.message.split("\n")[0]).toBe(
    `${failed.release} failed its check, and was rolled back: the site serves ${good.release}.`,
  );
  expect(failed.message).not.toContain(`${failed.release} is live`);
  const kept = await site.publish(3, { "other.html": "x" }, ...flags);
  expect(kept).toMatchObject({ outcome: "unverified", live: kept.release });
  expect(kept.message).toContain("It stays live.\nTo take 3 back");
});

test("publishing a commit that was rolled back says so", async () => {
  const site = await makeSite({ env: { CI_COMMIT_SHA: "a".repeat(40) } });
  await site.publish(1);
  site.env.CI_COMMIT_SHA = "b".repeat(40);
  expect((await site.publish(2)).stderr).not.toContain("rolled back");
  await site.rollback(2);
  expect((await site.publish(3)).stderr).toMatch(/Commit bbbbbbbb was rolled back/);
});
