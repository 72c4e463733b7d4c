import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUpCapistrano } from "../rig/capistrano.ts";
import { makeSite } from "../rig/pawl.ts";
import { poll, serve } from "../rig/served.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";

const sshd = await sshdForFile();

test("a root that Capistrano made is adopted and published over, and no visitor sees an error", async () => {
  const site = await makeSite({ sshd, init: false });
  const build = site.build({ "index.html": "capistrano", "assets/old.js": "old" });
  await setUpCapistrano(join(site.dir, "cap"), { sshd, root: site.root, build }).deploy();
  const [adopted] = readdirSync(site.path("releases"));
  const nginx = await serve(site);
  const stop = poll(nginx.url);

  expect((await site.publish(101)).outcome).toBe("blocked");
  expect(await site.run("init", "--project", "test", "--generation", 100)).toMatchObject({
    outcome: "done",
    live: adopted,
  });
  expect(await site.publish(101)).toMatchObject({
    outcome: "accepted",
    check: "live",
  });
  expect(readFileSync(site.path("earlier/1/assets/old.js"), "utf8")).toBe("old");
  for (const id of [102, 103]) await site.publish(id, undefined, "--keep-releases", 1);
  expect(await site.rollback(103, "--to", adopted)).toMatchObject({ outcome: "rolled-back", check: "live" });

  const answers = await stop();
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  expect(await nginx.get()).toBe("capistrano");
});
