import { existsSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { snapshot } from "../rig/snapshot.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const init = (site, ...flags) => site.run("init", "--project", "test", "--generation", 1, ...flags);

test.for(["index.html", "index.php"])("init refuses a directory with its own %s, and its cure works", async (page) => {
  const site = await makeLiveSite({ init: false });
  await site.as.deploy(`printf served >${page}`);
  const before = await snapshot(site.root);
  const { message } = await expectOutcome("refused", init(site));
  for (const word of [page, "--adopt"]) expect(message).toContain(word);
  expect(await snapshot(site.root)).toEqual(before);

  await site.as.root("chown --reference=. ..");
  await expectOutcome("done", init(site, "--target", `${site.root}-beside`, "--adopt", site.root));
  expect(existsSync(`${site.root}-beside/current/${page}`)).toBe(true);
});

test("init refuses a target inside another root, by any path, and names that root", async () => {
  const site = await makeLiveSite();
  await site.ship(1, {}, "--shared", "data");
  await site.as.root("ln -s root/current/uploads ../alias");
  const before = await snapshot(site.root);
  for (const path of ["blog", "current/uploads", "current/new/deep", "shared/data", "../alias/blog"]) {
    const { message } = await expectOutcome("refused", init(site, "--target", site.path(path)));
    expect(message).toMatch(new RegExp(`${site.root}(?!/)`));
  }
  expect(await snapshot(site.root)).toEqual(before);
});
