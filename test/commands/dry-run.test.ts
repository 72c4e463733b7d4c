import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeSite } from "../rig/pawl.ts";
import { snapshot } from "../rig/snapshot.ts";

test("a dry run gives the outcome and the changes, and writes nothing", async () => {
  const site = await makeSite();
  const next = { "index.html": "2", same: "s", run: { executable: "r" }, link: { link: "run" }, "new/file": "n" };
  await site.publish(1, { "index.html": "1", same: "s", run: "r", link: { link: "same" }, gone: "g" });
  const changed = ["index.html", "link", "run"];
  const forward = { added: ["new/file"], changed, removed: ["gone"] };
  let before = await snapshot(site.root);
  expect(await site.publish(2, next, "--dry-run")).toMatchObject({
    outcome: "accepted",
    dry_run: true,
    changes: forward,
  });
  expect(await site.publish(1, next, "--dry-run")).toMatchObject({ outcome: "stale-rejected", exitCode: 80 });
  expect((await site.publish(2, { other: "" }, "--dry-run")).outcome).toBe("invalid");
  expect(await snapshot(site.root)).toEqual(before);

  await site.run("stage", site.build(next), "--pipeline-id", 2);
  expect((await site.run("publish", "--pipeline-id", 2, "--dry-run")).changes).toEqual(forward);
  await site.run("publish", "--pipeline-id", 2);
  before = await snapshot(site.root);
  const back = await site.rollback(2, "--dry-run");
  expect(back).toMatchObject({ outcome: "rolled-back", changes: { added: ["gone"], changed, removed: ["new/file"] } });
  expect((await site.rollback(1, "--dry-run")).outcome).toBe("refused");
  expect(await snapshot(site.root)).toEqual(before);
});

test("a dry run's dotenv never tells of a switch, and names the release that is live", async () => {
  const site = await makeSite();
  await site.publish(1);
  const { release } = await site.publish(2);
  const dotenv = join(site.dir, "pawl.env");
  Object.assign(site.env, { PAWL_DOTENV: dotenv, PAWL_DRY_RUN: "true" });
  for (const [run, told] of [
    [() => site.publish(3), "done"],
    [() => site.publish(2), "done"],
    [() => site.rollback(2), "done"],
    [() => site.publish(1), "stale-rejected"],
  ]) {
    await run();
    expect(readFileSync(dotenv, "utf8")).toBe(`PAWL_OUTCOME=${told}\nPAWL_LIVE_RELEASE=${release}\n`);
  }
});
