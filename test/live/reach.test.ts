import { statSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { app, expectOutcome, filesBelow, makeLiveSite, warningsOf } from "../rig/live.ts";
import { deployUid, needRoot } from "../rig/namespace.ts";
import { snapshot } from "../rig/snapshot.ts";
import { writeTree } from "../rig/tree.ts";

beforeEach(({ skip }) => needRoot({ skip }));

/** A directory beside the root that the deploy user could empty. Its files look like those of a release. */
async function makeOutside(site) {
  const path = writeTree(join(site.dir, "outside"), { "app.ini": "debug = off", "locked/data": "precious" });
  await site.as.root(`chown -R ${deployUid} ${path}; chmod 600 ${path}/app.ini; chmod 500 ${path}/locked`);
  const before = await snapshot(path);
  return { path, expectUntouched: async () => expect(await snapshot(path)).toEqual(before) };
}

describe("a link in a release is never followed", () => {
  test.for([
    ["a stray, a published directory and a shared path", ["door", "conf", "data"], []],
    [
      "a writable path, the directory above one, and a file in one",
      ["cache", "var", "tmp/door"],
      ["cache", "var/cache", "tmp"],
    ],
  ])("in place of %s", async ([, paths, writable]) => {
    const site = await makeLiveSite();
    const outside = await makeOutside(site);
    const flags = [...writable.flatMap((path) => ["--writable", path]), "--shared", "data"];
    await site.ship(1, {}, ...flags);
    await site.as.deploy(`cd current; ln -sf ${outside.path}/app.ini index.html
      for path in ${paths.join(" ")}; do rm -rf $path; ln -s ${outside.path} $path; done`);
    await site.ship(2, {}, ...flags);
    await expectOutcome("done", site.run("verify"));
    site.hook("before-switch", "true");
    await expectOutcome("rolled-back", site.rollback(2, "--allow-damaged"));
    for (const id of [3, 4]) await site.ship(id, {}, ...flags);
    expect([site.kept(), site.remnants()]).toEqual([[3, 4], []]);
    await outside.expectUntouched();
  });

  test("in place of the whole release", async () => {
    const site = await makeLiveSite();
    const outside = await makeOutside(site);
    const { release } = await site.ship(1);
    await site.ship(2);
    await site.as.deploy(`rm -r releases/${release}; ln -s ${outside.path} releases/${release}`);
    await site.ship(3);
    await outside.expectUntouched();
  });

  test("nor is one in rescued/", async () => {
    const site = await makeLiveSite();
    const outside = await makeOutside(site);
    const { release } = await site.ship(1);
    await site.as.deploy(`mkdir -p rescued/${release}; ln -s ${outside.path} rescued/${release}/uploads
      printf kept >current/uploads/note`);
    await site.shipAll(2, 3);
    await outside.expectUntouched();
    expect(Object.values(site.rescued())).toContain("kept");
  });
});

test("retiring a release leaves what its shared paths hold", async () => {
  const site = await makeLiveSite();
  await site.ship(1, {}, "--shared", "var/data");
  await site.as.deploy("printf precious >current/var/data/file");
  const before = await snapshot(site.path("shared"));
  for (const id of [2, 3]) await site.ship(id, {}, "--allow", "/var/data");
  expect(await snapshot(site.path("shared"))).toEqual(before);
});

describe("a release with a mount in it stays whole, and is named", () => {
  test.for([
    ["a writable path", "cache"],
    ["a stray directory with an odd name", "my files\n\\040"],
    ["a file", "index.html", "/app.ini"],
  ])("on %s", async ([, path, below = ""]) => {
    const site = await makeLiveSite({ mounts: true });
    const outside = await makeOutside(site);
    const { release } = await site.ship(1, {}, ...(path === "cache" ? ["--writable", path] : []));
    const place = join(site.root, "releases", release, path);
    await site.as.deploy(`[ -e '${place}' ] || mkdir '${place}'`);
    await site.mounts.bind(outside.path + below, place);
    const whole = filesBelow(site.path("releases", release));
    expect(warningsOf(await site.shipAll(2, 3))).toMatch(new RegExp(`${release}.*mount|mount.*${release}`, "s"));
    expect(filesBelow(site.path("releases", release))).toEqual(whole);
    for (const command of ["status", "doctor"]) expect((await site.run(command)).stderr).toMatch(/mount/);

    await site.as.root(`umount '${place}'`);
    await site.ship(4);
    expect([site.kept(), site.remnants()]).toEqual([[3, 4], []]);
    await outside.expectUntouched();
  });

  test("a staged one too, when it is staged again or can no longer win", async () => {
    const site = await makeLiveSite({ mounts: true });
    const outside = await makeOutside(site);
    const { release } = await site.stage(1);
    await site.mounts.bind(outside.path, join(site.root, "releases", release, "conf"));
    await site.stage(1);
    await site.ship(2);
    await outside.expectUntouched();
    expect(site.rescued()).toEqual({});
  });

  test("nor does a hook that is added later make pawl rewrite the files of a mount", async () => {
    const site = await makeLiveSite({ mounts: true });
    const outside = writeTree(join(site.dir, "outside"), { "app.ini": "debug = off" });
    await site.as.root(`ln ${outside}/app.ini ${outside}/twin; chown -R ${deployUid} ${outside}`);
    const { release } = await site.ship(1);
    await site.ship(2);
    await site.mounts.bind(outside, join(site.root, "releases", release, "conf"));
    const before = await snapshot(outside);
    site.hook("before-switch", "true");
    await expectOutcome("rolled-back", site.rollback(2));
    expect(await snapshot(outside)).toEqual(before);
  });
});

test("retiring a release with a closed directory changes no file of another, or outside", async () => {
  const site = await makeLiveSite();
  const twin = join(site.root, "twin");
  await site.ship(1);
  await site.as.deploy(`printf kept >${twin}; chmod 400 ${twin}; ln ${twin} current/uploads/twin`);
  await site.ship(2);
  await site.as.deploy("chmod 555 releases/1-*/conf; chmod 000 releases/1-*/uploads");
  await site.ship(3);
  const modes = await site.as.deploy("stat -c %a releases/[23]-*/conf/app.ini");
  expect([modes, statSync(twin).mode & 0o777]).toEqual(["444\n444", 0o400]);
  expect(Object.keys({ ...filesBelow(site.path("releases")), ...site.rescued() }).join()).toContain("uploads/twin");
  await expectOutcome("done", site.run("verify"));
  await expectOutcome("rolled-back", site.rollback(3));
});

describe("a hook that writes in place and then fails changes nothing that visitors get", () => {
  const vandal = 'cd "$PAWL_RELEASE_DIR"; echo changed >conf/app.ini; chmod 600 conf/app.ini; exit 1';

  test.for([
    ["a publish", (site) => site.publish(4, app(4))],
    ["a click on a release that was staged before there was a hook", (site) => site.click(3)],
    ["a rollback", (site) => site.rollback(2)],
    ["a recovery", (site) => site.as.deploy("ln -sfn releases/1-* current").then(() => site.recover("restore"))],
  ])("in %s", async ([, act]) => {
    const site = await makeLiveSite();
    await site.shipAll(1, 2);
    await site.stage(3);
    site.hook("before-switch", vandal);
    expect(await act(site)).toMatchObject({ outcome: "refused", cause: "veto" });
    expect(await site.as.web("cat current/conf/app.ini")).toBe("debug = off");
  });

  test("in a rollback to a release with a closed directory", async () => {
    const site = await makeLiveSite();
    await site.shipAll(1, 2);
    await site.as.deploy("chmod 555 releases/1-*/conf");
    site.hook("before-switch", vandal);
    await expectOutcome("refused", site.rollback(2));
    expect(await site.as.web("cat current/conf/app.ini; stat -c ' %a' releases/1-*/conf")).toBe("debug = off 555");
  });

  test("nor does an after-switch hook that is added later reach the release before", async () => {
    const site = await makeLiveSite();
    await site.shipAll(1, 2);
    site.hook("after-switch", vandal);
    await expectOutcome("unverified", site.publish(2, app(2)));
    expect(await site.as.web("cat releases/1-*/conf/app.ini")).toBe("debug = off");
  });
});
