// Where a rollback goes if it names no release.
import { beforeEach, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const undo = async (site, id) => Number.parseInt((await expectOutcome("rolled-back", site.rollback(id))).live, 10);
const again = (site, id, build, ...flags) => expectOutcome("accepted", site.publish(id, app(build), ...flags));

test.for([
  ["", "true"],
  [" that has lost its records", "rm -r .pawl/meta/102-*"],
  [" that is gone", "rm -r releases/102-* .pawl/meta/102-*"],
])("an undo never goes to a later pipeline%s", async ([, meddling]) => {
  const site = await makeLiveSite({ keep: 5 });
  await site.shipAll(100, 101, 102, 103);
  await expectOutcome("rolled-back", site.rollback("current", "--to", 101));
  await site.as.deploy(meddling);
  expect((await site.run("status")).rollback_target).toMatch(/^100-/);
  expect(await undo(site, 101)).toBe(100);
  expect(await site.rollback(100)).toMatchObject({ outcome: "refused", cause: "no-target" });
});

test("an adopted site and the releases from before a reset count as earlier", async () => {
  const site = await makeLiveSite({ keep: 5, init: false });
  await site.run("init", "--project", "test", "--generation", 1, "--adopt", site.build({ "index.html": "adopted" }));
  await site.ship(900);
  await site.run("reset", "--expect-generation", 900, "--generation", 1, "--reason", "test");
  await site.ship(2);
  expect(await undo(site, 2)).toBe(900);
  await undo(site, 900);
  expect(site.page()).toBe("adopted");
});

test("an undo passes over the same release, and retention spares its target and the release before", async () => {
  const site = await makeLiveSite();
  await site.shipAll(501, 502, 503);
  for (const id of [504, 505]) await again(site, id, 503);
  expect(site.kept()).toEqual([502, 504, 505]);
  expect(await undo(site, 505)).toBe(502);
  expect((await site.rollback(505)).outcome).toBe("already-live");
});

test("--rollback-unverified returns to what was live before, though it is the same build", async () => {
  const site = await makeLiveSite();
  await site.shipAll(502, 503);
  site.hook("after-switch", "[[ $PAWL_SWITCH != publish ]]");
  expect(await site.publish(504, app(503), "--rollback-unverified")).toMatchObject({
    outcome: "unverified",
    live: expect.stringMatching(/^503-/),
  });
});

test.for([
  ["another web root", 2, ["--web-root", "conf", "--allow", "index.html", "--shared", "a", "--shared", "b"]],
  ["another shared path", 2, ["--shared", "a", "--shared", "b", "--shared", "c"]],
  ["a writable path", 2, ["--shared", "a", "--shared", "b", "--writable", "c"]],
  ["its shared paths in another order", 1, ["--shared", "b", "--shared", "a/"]],
])("the undo of one build with %s goes to %s", async ([, target, flags]) => {
  const site = await makeLiveSite();
  await site.ship(1);
  await site.ship(2, {}, "--shared", "a", "--shared", "b");
  await again(site, 3, 2, ...flags);
  expect(await undo(site, 3)).toBe(target);
});

test("an undo does not jump over removed releases to the adopted site", async () => {
  const site = await makeLiveSite({ keep: 2, init: false });
  await site.run("init", "--project", "test", "--generation", 1, "--adopt", site.build({ "index.html": "adopted" }));
  await site.shipAll(2, 3);
  await again(site, 4, 3);
  await site.shipAll(5);
  expect(await undo(site, 5)).toBe(4);
  expect(await site.rollback(4)).toMatchObject({ outcome: "refused", cause: "gone" });
});

test("an undo to another build of the same commit says so, and names the next step back", async () => {
  const site = await makeLiveSite({ keep: 5 });
  site.env.CI_COMMIT_SHA = "a".repeat(40);
  const { release: good } = await site.ship(1);
  site.env.CI_COMMIT_SHA = "b".repeat(40);
  await site.shipAll(2, 3);
  expect((await site.rollback(3, "--dry-run")).message).toContain("the same commit, bbbbbbbb");
  const { message, live } = await site.rollback(3);
  expect(message).toContain("the same commit, bbbbbbbb");
  expect(message).toContain(`The next step back is ${good}.\nTo take 2 back: pawl rollback --expect ${live} `);
  expect((await site.rollback(2)).message).not.toContain("same commit");
});

test("an undo passes over the same release as one that was rolled back, unless it has been live since", async () => {
  const site = await makeLiveSite({ keep: 9 });
  await site.shipAll(501, 502, 503);
  await again(site, 504, 503);
  expect(await undo(site, 504)).toBe(502);
  await again(site, 505, 502);
  expect(await undo(site, 505)).toBe(501);
  await expectOutcome("rolled-back", site.rollback("current", "--to", 503));
  await site.ship(506);
  expect(await undo(site, 506)).toBe(503);
});
