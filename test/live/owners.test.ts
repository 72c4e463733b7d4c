import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { expectOutcome, filesBelow, makeLiveSite, warningsOf } from "../rig/live.ts";
import { deployUid, needRoot } from "../rig/namespace.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

async function publishAsRoot(site) {
  site.serveAs("root");
  await site.ship(2, {}, "--shared", "data");
  site.serveAs("deploy");
}

async function giveAway(site) {
  await site.ship(2);
  await site.as.root(`chown -R ${webUid}:${webUid} current/`);
}

test.for([
  ["root has published once", publishAsRoot],
  ["the live release was given to the web server's user", giveAway],
])("publishes and rollbacks go on after %s", async ([, meddle]) => {
  const site = await makeLiveSite();
  await site.ship(1);
  await meddle(site);
  await site.ship(3, {}, "--shared", "more", "--allow", "/data");
  await expectOutcome("rolled-back", site.rollback(3));
  await site.ship(4, {}, "--allow", "/data");
  await site.ship(5);
  await expectOutcome("done", site.run("verify"));
  expect(site.rescued()).toEqual({});
});

test("publishes go on after root has made the very first one", async () => {
  const site = await makeLiveSite();
  await publishAsRoot(site);
  await site.ship(3, {}, "--shared", "more", "--allow", "/data");
  await expectOutcome("rolled-back", site.rollback(3));
});

test("rescues go on after root has made the first", async () => {
  const site = await makeLiveSite();
  for (const id of [1, 2]) {
    await site.ship(id);
    await site.as.deploy(`printf ${id} >current/note`);
  }
  site.serveAs("root");
  await site.ship(3);
  site.serveAs("deploy");
  await site.ship(4);
  expect(Object.values(site.rescued())).toEqual(["1", "2"]);
});

test("with a hook that is added later, a retry and a rollback go on in releases that were given away", async () => {
  const site = await makeLiveSite();
  await site.shipAll(1, 2);
  await site.as.root(`chown -R ${webUid}:${webUid} releases/*`);
  site.hook("after-switch", "true");
  await expectOutcome("already-live", site.click(2));
  expect(warningsOf(await expectOutcome("rolled-back", site.rollback(2)))).toContain("another user");
});

test.for([
  ["mounted", (disk) => `mount --bind ${disk} releases`],
  ["linked", (disk) => `rmdir releases; ln -s ${disk} releases`],
])("releases/ may be %s from another disk", async ([, move]) => {
  const site = await makeLiveSite({ mounts: true });
  const disk = join(site.dir, "other");
  await site.mounts.disk(disk);
  await site.as.root(`install -d -o ${deployUid} ${disk}/releases; ${move(`${disk}/releases`)}`);
  const { release } = await site.ship(1);
  await site.as.deploy("printf invoice >current/uploads/invoice.pdf");
  await site.ship(2, { "data/seed": "seeded" }, "--shared", "data");
  await site.ship(3, {}, "--allow", "/data");
  await expectOutcome("rolled-back", site.rollback(3));
  expect(await site.as.web("cat current/data/seed")).toBe("seeded");
  expect(await site.as.deploy("ls -A releases/")).not.toContain(release);
  expect(site.rescued(release)).toEqual({ "uploads/invoice.pdf": "invoice" });
});

test("on another disk, a stray that cannot be copied is named, and a rollback with a new hook needs no inode", async () => {
  const site = await makeLiveSite({ mounts: true });
  const disk = await site.mounts.disk(join(site.root, "releases"), { inodes: 200 });
  await site.as.root(`chown ${deployUid} releases`);
  const { release } = await site.ship(1);
  await site.as.root(`printf kept >current/private; chown ${webUid} current/private; chmod 600 current/private`);
  await site.ship(2);
  expect(warningsOf(await site.ship(3))).toContain(`${release} holds files`);
  await site.as.root(`chown -R ${deployUid} releases`);
  await site.ship(4);
  expect(site.rescued()).toEqual({ [`${release}/private`]: "kept" });

  site.hook("after-switch", "true");
  await disk.fillInodes();
  expect(warningsOf(await expectOutcome("rolled-back", site.rollback(4)))).toContain("want of room");
});

describe("a directory that the web server's user leaves", () => {
  test("among strays is rescued, whatever its mode", async () => {
    const site = await makeLiveSite();
    const { release } = await site.ship(1);
    await site.openToWeb("current/uploads");
    await site.as.web(
      "cd current/uploads; for mode in 775 755 700; do mkdir -m $mode $mode; printf kept >$mode/file; done",
    );
    await site.shipAll(2, 3);
    expect(Object.keys(site.rescued(release))).toEqual(["uploads/700/file", "uploads/755/file", "uploads/775/file"]);
    expect(site.remnants()).toEqual([]);
  });

  test("in a writable path is named until the cure is followed, and the rest is removed", async () => {
    const site = await makeLiveSite();
    await site.ship(1, {}, "--writable", "cache");
    await site.as.web("cd current/cache; mkdir -m 755 own; printf stuck >own/file; printf removable >file");
    const results = [await site.shipAll(2, 3), await site.run("status"), await site.run("doctor")];
    const [remnant] = site.remnants();
    expect([site.kept(), site.remnants()]).toEqual([[2, 3], [remnant]]);
    expect(Object.values(filesBelow(site.path("releases", remnant)))).toEqual(["stuck"]);
    for (const { stderr } of results) expect(stderr).toMatch(/releases\/\.1-.*chown/s);

    await site.as.root(`chown -R ${deployUid} releases/${remnant}`);
    expect(warningsOf(await site.ship(4))).toBe("");
    expect([site.remnants(), site.rescued()]).toEqual([[], {}]);
  });
});
