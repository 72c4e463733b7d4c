import { existsSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { app, expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("a second stage that is killed at a rename leaves the first for the click", async () => {
  const site = await makeLiveSite();
  await site.stage(1);
  const kill = 'case "$*" in *"/tree releases/"*) kill -KILL $PPID; exit 1 ;; esac';
  writeTree(site.tools, { mv: { executable: `#!/bin/sh\n${kill}\nexec /usr/bin/mv "$@"` } });
  await site.stage(1);
  await expectOutcome("accepted", site.click(1));
});

test("the click takes the build that was staged last, though it was staged before too", async () => {
  const site = await makeLiveSite();
  for (const text of ["first", "second", "first"]) await expectOutcome("done", site.stage(1, { text }));
  await expectOutcome("accepted", site.click(1));
  expect(site.page("text")).toBe("first");
});

describe("while a job's hook edits a built file", () => {
  test.for([
    ["a second click", (site) => site.click(1), /already-live/],
    ["a publish of the same build", (site) => site.publish(1, app(1)), /already-live/],
    ["a second stage", (site) => site.stage(1), /done|already-live/],
  ])("%s waits its turn", async ([, second, outcome]) => {
    const site = await makeLiveSite();
    site.hook(
      "before-switch",
      'echo tuned >>"$PAWL_RELEASE_DIR/conf/app.ini"; touch edited; until [[ -e go ]]; do sleep 0.05; done',
    );
    await site.stage(1);
    const first = site.click(1);
    await until(() => existsSync(site.path("edited")));
    let hasEnded = false;
    const other = second(site).finally(() => (hasEnded = true));
    const inode = await site.as.root("stat -c %i .pawl/meta/1-*/passport.json");
    await until(
      async () => hasEnded || (await site.as.root(`grep -c -- '-> FLOCK.*:${inode} ' /proc/locks || true`)) !== "0",
    );
    await site.as.deploy("touch go");
    await expectOutcome("accepted", first);
    expect((await other).outcome).toMatch(outcome);
    expect(site.page("conf/app.ini")).toBe("debug = offtuned\n");
    await expectOutcome("done", site.run("verify"));
  });
});

test("vetoed publishes leave no more releases than are to be kept, and a staged one stays", async () => {
  const site = await makeLiveSite({ keep: 2 });
  await site.ship(1);
  await site.stage(2);
  site.hook("before-switch", "test -e mended");
  for (const id of [3, 4, 5]) await expectOutcome("refused", site.publish(id, app(id)));
  for (const id of [6, 7]) {
    await site.stage(id);
    await expectOutcome("refused", site.click(id));
  }
  expect([site.kept(), site.remnants()]).toEqual([[1, 2, 6, 7], []]);
  await site.as.deploy("touch mended");
  await expectOutcome("accepted", site.click(6));
});
