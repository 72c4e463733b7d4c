import { statSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { callsTo } from "../rig/counted-tools.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const unchangedFile = (site) => statSync(site.path("current/conf/app.ini"));

test("releases that nothing writes into share their unchanged files", async () => {
  const site = await makeLiveSite();
  await site.ship(1);
  const { ino } = unchangedFile(site);
  await site.ship(2);
  expect(unchangedFile(site).ino).toBe(ino);
});

describe("an unchanged file is copied on the server, with its time", () => {
  const writable = ["--writable", "cache"];

  test.for([
    ["the root has a before-switch hook", { meddle: (site) => site.hook("before-switch", "true") }],
    ["the root has an after-switch hook", { meddle: (site) => site.hook("after-switch", "true") }],
    ["the base has a writable path", { first: writable }],
    ["the new release has a writable path", { second: writable }],
    ["another file of the base was altered", { meddle: (site) => site.as.deploy("echo edit >>current/index.html") }],
    ["it has another mode", { meddle: (site) => site.as.deploy("chmod 666 current/conf/app.ini") }],
    ["it has another owner", { meddle: (site) => site.as.root(`chown ${webUid} current/conf/app.ini`) }],
  ])("if %s", async ([, { first = [], meddle, second = [] }]) => {
    const site = await makeLiveSite();
    await site.ship(1, {}, ...first);
    await meddle?.(site);
    const { mtimeMs } = unchangedFile(site);
    expect((await site.ship(2, {}, ...second)).transfer.files_changed).toBe(1);
    expect(unchangedFile(site)).toMatchObject({ nlink: 1, mtimeMs, mode: 0o100644 });
  });
});

test.for(["conf/app.ini", "conf"])("a file is sent again if the deploy user cannot read %s", async (path) => {
  const site = await makeLiveSite();
  await site.ship(1);
  await site.as.root(`chown ${webUid} current/${path}; chmod go= current/${path}`);
  await site.ship(2);
  expect(site.page("conf/app.ini")).toBe("debug = off");
  await expectOutcome("done", site.run("verify"));
});

test("the copies that a later hook calls for keep their times, modes and groups", async () => {
  const site = await makeLiveSite();
  for (const id of [1, 2]) await site.ship(id, { run: { executable: "#!/bin/sh" } });
  const { mtimeMs } = unchangedFile(site);
  await site.as.deploy(`chgrp ${webUid} current/conf/app.ini`);
  site.hook("before-switch", 'find "$PAWL_RELEASE_DIR/" -type f -links +1 | grep . && exit 1; true');
  await expectOutcome("rolled-back", site.rollback(2));
  expect(unchangedFile(site)).toMatchObject({ nlink: 1, mtimeMs, gid: webUid });
  await expectOutcome("done", site.run("verify"));
});

test("a hook that is added later costs no process for each directory, and may write where files were shared", async () => {
  const site = await makeLiveSite();
  const files = Object.fromEntries([...Array(200).keys()].map((name) => [`${name}/file`, `${name}`]));
  for (const id of [1, 2]) await site.ship(id, files);
  site.hook("before-switch", 'echo more >>"$PAWL_RELEASE_DIR/7/file"');
  const calls = await callsTo(site, ["mv", "cp", "ln", "find", "chmod", "xargs"], () =>
    expectOutcome("rolled-back", site.rollback(2)),
  );
  expect(calls.length).toBeLessThan(50);
  expect(await site.as.web("cat releases/{1,2}-*/7/file")).toBe("7more\n7");
});
