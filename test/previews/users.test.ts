import { existsSync, readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { expectOutcome, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { makePreviews } from "../rig/previews.ts";
import { makeUserSite } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("a write to a file of one preview changes no other", async () => {
  const root = await makePreviews(makeUserSite);
  const names = ["mr-1", "mr-2", "mr-3"];
  const build = { "index.html": "page", run: { executable: "program" } };
  for (const name of names) await expectOutcome("accepted", root.preview(name).publish(1, build));
  for (const name of names) {
    for (const file of ["index.html", "run"]) {
      await expect(root.as.deploy(`echo edit >>previews/${name}/current/${file}`)).rejects.toThrow("denied");
    }
  }
  // As editors do it.
  await root.as.deploy("sed -i s/page/edited/ previews/mr-2/current/index.html");
  expect(names.map((name) => root.preview(name).page())).toEqual(["page", "edited", "page"]);
  await expectOutcome("done", root.preview("mr-1").run("verify"));
});

test("an expired preview's after-switch runs at each sweep until it has passed", async () => {
  const root = await makePreviews(makeUserSite);
  root.hook(
    "after-switch",
    '[[ $PAWL_SWITCH != remove ]] || { echo $PAWL_PREVIEW >>"$PAWL_ROOT/runs"; test -e "$PAWL_ROOT/mended"; }',
  );
  await root.preview("old").publish(1);
  root.preview("old").age(31);
  for (const id of [2, 3, 4, 5]) {
    if (id === 4) await root.as.deploy("touch mended");
    await expectOutcome("accepted", root.preview("new").publish(id));
  }
  expect(readFileSync(root.path("runs"), "utf8")).toBe("old\nold\nold\n");
  expect(root.preview("old").holdings()).toEqual([]);
});

test.for(["fillBlocks", "fillInodes"])("after %s, an expired preview makes room for a new one", async (fill) => {
  const root = await makePreviews(makeUserSite, { disk: {} });
  const files = Object.fromEntries([...Array(100).keys()].map((name) => [name, "x".repeat(30_000) + name]));
  await expectOutcome("accepted", root.preview("old").publish(1, { "index.html": "old", ...files }));
  root.preview("old").age(31);
  await root.disk[fill]();
  await expectOutcome("accepted", root.preview("new").publish(2));
  expect(existsSync(root.preview("old").path("current"))).toBe(false);
});

test("a directory that only another user can empty is named by its path, and goes once it is given back", async () => {
  const root = await makePreviews(makeUserSite);
  const preview = root.preview("mr-1");
  await preview.publish(1, undefined, "--writable", "cache");
  await root.as.web("cd previews/mr-1/current/cache; mkdir -m 755 own; touch own/file");
  const [, path] = /cannot empty: "(.*?)"/.exec(warningsOf(await preview.remove(2)));
  await root.as.root(`chown -R --reference=. '${path}'`);
  await root.preview("mr-2").publish(3);
  expect(preview.holdings()).toEqual([]);
});

test("another user can lock nothing in a preview", async () => {
  const root = await makePreviews(makeUserSite);
  await root.preview("mr-1").publish(1);
  for (const path of ["deploy.lock", ".pawl/meta"]) {
    await expect(root.as.web(`flock -n previews/mr-1/${path} true`)).rejects.toThrow("denied");
  }
});
