import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const refusal = { outcome: "invalid", message: expect.stringContaining("the same root") };

/** Names the site's root, or a path below it, by two ways. */
function nameTwice(site, below = "") {
  const alias = join(site.dir, "alias");
  symlinkSync(dirname(site.root), alias);
  site.env.PAWL_TARGET = [join(site.root, below), join(alias, "root", below)].join("\n");
}

test.for(["", "not/made/yet"])("an init of one root under two names makes nothing: %j", async (below) => {
  const site = await makeLiveSite({ init: false });
  nameTwice(site, below);
  expect(await site.run("init", "--project", "test", "--generation", 0)).toMatchObject(refusal);
  expect(readdirSync(site.root)).toEqual([]);
});

test("no command writes to one root under two names, or runs its hooks", async () => {
  const site = await makeLiveSite();
  await site.shipAll(1, 2);
  await site.stage(3);
  site.hook("before-switch", "touch ran");
  const journal = site.journal();
  nameTwice(site);
  const commands = [
    ["freeze"],
    ["unfreeze"],
    ["approve", 3],
    ["recover", "--keep"],
    ["reset", "--expect-generation", 2, "--generation", 9],
    ["rollback", "--expect", 2],
  ];
  for (const args of commands) expect(await site.run(...args, "--reason", "test"), args[0]).toMatchObject(refusal);
  expect(await site.click(3)).toMatchObject(refusal);
  expect([site.journal(), existsSync(site.path("ran"))]).toEqual([journal, false]);
});
