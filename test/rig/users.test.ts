import { existsSync, statSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { deployUid, needRoot } from "./namespace.ts";
import { makeUserSite, webUid } from "./users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test.for([false, true])("the script runs as an ordinary user in the web server's group (ssh: %s)", async (ssh) => {
  const site = await makeUserSite({ ssh });
  site.hook("after-switch", "id -G");
  expect((await site.publish(1)).stderr).toContain(`after-switch | ${deployUid} ${webUid}`);
  expect(statSync(site.path("current/index.html")).uid).toBe(deployUid);
  expect(await site.as.web("cat current/index.html")).toBe("page 1");
  await expect(site.as.web("touch current/upload")).rejects.toThrow("Permission denied");
});

test("a small disk can run out of blocks or of inodes, even for root, and the machine never sees it", async () => {
  const site = await makeUserSite({ disk: {} });
  expect((await site.publish(1)).outcome).toBe("accepted");
  expect([site.page(), existsSync(site.root)]).toEqual(["page 1", false]);
  await site.disk.fillBlocks();
  await expect(site.as.root("echo >byte")).rejects.toThrow("No space");
  await site.disk.free();
  await site.disk.fillInodes();
  await expect(site.as.root("touch empty")).rejects.toThrow("No space");
});
