import { rmSync, statSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { serve } from "../rig/served.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("a click that would lose the front page is invalid, unless that is allowed", async () => {
  const site = await makeLiveSite();
  await expectOutcome("done", site.run("stage", site.build({ "about.html": "about" }), "--pipeline-id", 2));
  await site.ship(1);
  for (const flags of [["--dry-run"], []]) {
    expect((await expectOutcome("invalid", site.click(2, ...flags))).message).toContain("--allow index.html");
  }
  expect(site.page()).toBe("page 1");
  await expectOutcome("accepted", site.click(2, "--allow", "index.html"));
});

describe("after the server's clock was a year ahead", () => {
  async function makeSiteFromNextYear() {
    const site = await makeLiveSite();
    writeTree(site.tools, { bash: { executable: '#!/bin/sh\nNO_FAKE_STAT=1 exec faketime -f +365d /bin/bash "$@"' } });
    await site.ship(1);
    rmSync(`${site.tools}/bash`);
    // The kernel's clock was not faked, so the times that it gave are moved by hand.
    await site.as.deploy("find . ! -type l ! -newermt tomorrow -exec touch -r {} -d '+365 days' {} ';'");
    return site;
  }

  test("a changed page gets today's time", async () => {
    const site = await makeSiteFromNextYear();
    expect(statSync(site.path("current/index.html")).mtimeMs - Date.now()).toBeGreaterThan(364 * 86_400_000);
    await site.ship(2);
    const { headers } = await fetch((await serve(site)).url);
    expect(Math.abs(Date.parse(headers.get("last-modified")) - Date.now())).toBeLessThan(600_000);
  });

  test.for([
    ["deleted", "rm app.ini"],
    ["edited", "touch -r app.ini ../../../time; printf 'debug = ON!' >app.ini; touch -r ../../../time app.ini"],
  ])("a live file that was %s is mended by the next publish", async ([, meddling]) => {
    const site = await makeSiteFromNextYear();
    await site.as.deploy(`cd -P current/conf; ${meddling}`);
    await site.ship(2);
    expect(site.page("conf/app.ini")).toBe("debug = off");
  });
});
