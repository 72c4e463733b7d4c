import { randomBytes } from "node:crypto";
import { beforeEach, describe, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const video = (megabytes) => ({ "video.mp4": randomBytes(megabytes * 1e6) });

test("after a lost journal, earlier releases stay, and a rollback knows which were live or rolled back", async () => {
  const site = await makeLiveSite({ keep: 5 });
  await site.shipAll(1, 2, 3);
  await site.rollback(3);
  await site.ship(4);
  await site.stage(6);
  await site.as.deploy("rm journal.jsonl");
  await expectOutcome("done", site.recover("keep"));
  await expectOutcome("done", site.stage(5));
  expect(site.kept()).toEqual([1, 2, 3, 4, 5, 6]);
  await expectOutcome("refused", site.rollback(4, "--to", 6));
  for (const [from, to] of [
    [4, 2],
    [2, 1],
  ]) {
    await expectOutcome("rolled-back", site.rollback(from));
    expect(site.page()).toBe(`page ${to}`);
  }
});

test("only a publish that is accepted retires a release that has been live", async () => {
  const site = await makeLiveSite({ keep: 9 });
  await site.shipAll(2, 3, 4, 5);
  site.env.PAWL_KEEP_RELEASES = "1";
  await expectOutcome("stale-rejected", site.publish(1, app(1)));
  await expectOutcome("done", site.stage(6));
  await expectOutcome("accepted", site.publish(7, app(7), "--dry-run"));
  site.hook("before-switch", "exit 1");
  await expectOutcome("refused", site.publish(7, app(7)));
  expect(site.kept()).toEqual(expect.arrayContaining([2, 3, 4, 5, 6]));
});

describe("on a 20 MB disk", () => {
  const disk = { megabytes: 20 };

  test("a lower --keep-releases makes room before the upload, says so, and still rescues", async () => {
    const site = await makeLiveSite({ disk, keep: 9 });
    for (const id of [1, 2, 3, 4]) await site.ship(id, video(3.2));
    await site.as.deploy("cd releases/1-*; printf invoice >invoice.pdf");
    expect(warningsOf(await site.ship(5, video(5), "--keep-releases", 1))).toMatch(/space|room/i);
    expect([site.kept(), Object.values(site.rescued())]).toEqual([[4, 5], ["invoice"]]);
  });

  test("a build that cannot fit fails, and the way back stays", async () => {
    const site = await makeLiveSite({ disk });
    await site.shipAll(1, 2);
    const { message } = await expectOutcome("failed", site.publish(3, app(3, video(21))));
    expect(message).toMatch(/space|room/);
    await expectOutcome("rolled-back", site.rollback(2));
    await site.ship(4, video(10));
  });

  test("copies that do not fit are not taken for an altered release", async () => {
    const site = await makeLiveSite({ disk });
    const files = video(9);
    await site.ship(1, files, "--writable", "cache");
    const result = await expectOutcome("failed", site.publish(2, app(2, files), "--writable", "cache"));
    expect(result.stderr).toMatch(/No space left/);
    expect(result.stderr).not.toContain("altered");
  });

  test("nine pipelines can stage the same new 2 MB file", async () => {
    const site = await makeLiveSite({ disk });
    await site.ship(1);
    const same = video(2);
    const ids = [2, 3, 4, 5, 6, 7, 8, 9, 10];
    for (const id of ids) expect(warningsOf(await expectOutcome("done", site.stage(id, same)))).toBe("");
    expect(site.kept()).toEqual([1, ...ids]);
    await expectOutcome("accepted", site.click(2));
  });

  test("when staged releases fill it, the oldest go, with a warning", async () => {
    const site = await makeLiveSite({ disk });
    await site.shipAll(1, 2);
    const results = [];
    for (const id of [3, 4, 5, 6]) results.push(await expectOutcome("done", site.stage(id, video(4.5))));
    expect(warningsOf(results.at(-1))).toContain(results[0].release);
    expect(site.kept()).toEqual([1, 2, 4, 5, 6]);
    await expectOutcome("accepted", site.click(6));
  });
});
