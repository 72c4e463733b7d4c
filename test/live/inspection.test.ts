import { beforeEach, describe, expect, test } from "vitest";
import { callsTo } from "../rig/counted-tools.ts";
import { expectOutcome, makeLiveSite } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";

beforeEach(({ skip }) => needRoot({ skip }));

describe("an altered release never passes", () => {
  test.for([
    ["its passport is deleted", "rm $meta/passport.json"],
    ["its records and its marker are deleted", "rm -r $meta current/pawl-*.txt"],
    ["its records cannot be listed", "chmod 300 $meta"],
    ["its records cannot be reached", "chmod 000 $meta"],
    ["its manifest cannot be read", "chmod 000 $meta/manifest"],
    ["its manifest is emptied", ": >$meta/manifest"],
    ["its listing is deleted", "rm -f $meta/listing"],
    ["the file cannot be read", "chmod 000 current/conf/site.ini"],
    ["the file's directory cannot be read", "chmod 000 current/conf"],
  ])("if %s", async ([, meddling]) => {
    const site = await makeLiveSite({ keep: 5 });
    const { release } = await site.ship(1, { "conf/site.ini": "as built" });
    await site.as.deploy(`meta=.pawl/meta/${release}.meta; echo broken >current/conf/site.ini; ${meddling}`);
    await expectOutcome("unverified", site.run("verify"));
    await site.ship(2);
    expect((await expectOutcome("refused", site.rollback(2))).message).toContain("--allow-damaged");
    await site.as.deploy(`ln -sfn releases/${release} current`);
    await expectOutcome("done", site.recover("restore"));
    await expectOutcome("rolled-back", site.rollback(2, "--allow-damaged"));
  });

  test.for(["index.html", "home", "data"])("if %s is replaced by a directory", async (path) => {
    const site = await makeLiveSite();
    const ship = (id) => site.ship(id, { home: { link: "index.html" } }, "--shared", "data");
    await ship(1);
    await site.as.deploy(`rm current/${path}; mkdir current/${path}`);
    expect((await expectOutcome("unverified", site.run("verify"))).message).toContain(`Altered or missing: "${path}"`);
    await ship(2);
    expect(await site.rollback(2)).toMatchObject({ cause: "damaged" });
  });

  test("nor is a staged one clicked, if its manifest was cut short", async () => {
    const site = await makeLiveSite();
    const { release } = await site.stage(1);
    await site.as.deploy(`echo broken >releases/${release}/index.html; : >.pawl/meta/${release}.meta/manifest`);
    await expectOutcome("refused", site.click(1));
  });
});

test("status names a release that has lost its records", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1);
  await site.ship(2);
  expect((await site.run("status")).message).not.toContain("are lost");
  await site.as.deploy(`rm -r .pawl/meta/${release}.meta`);
  expect((await site.run("status")).message).toContain(`The records of "${release}" are lost`);
});

describe("which files are hashed", () => {
  const hashedBy = async (site, run) =>
    (await callsTo(site, ["sha256sum"], run)).flatMap((call) => call.match(/\.\/\S+/g) ?? []);

  test.for([
    ["no hook", () => {}],
    ["a hook", (site) => site.hook("before-switch", 'touch "$PAWL_RELEASE_DIR/compiled"')],
  ])("with %s, a publish hashes what it was sent, and a click and a rollback nothing", async ([hooked, prepare]) => {
    const site = await makeLiveSite({ keep: 3 });
    prepare(site);
    await site.shipAll(1, 2, 3, 4);
    const hashed = new Set(await hashedBy(site, () => site.stage(5)));
    expect([...hashed]).toEqual(["./index.html"]);
    if (hooked === "no hook")
      expect(await hashedBy(site, () => site.run("publish", "--pipeline-id", 5, "--keep-releases", 9))).toEqual([]);
    else await site.click(5);
    for (const id of [5, 4]) {
      expect(await hashedBy(site, () => expectOutcome("rolled-back", site.rollback(id)))).toEqual([]);
    }
  });

  test("a rollback hashes a file that was touched, and verify all", async () => {
    const site = await makeLiveSite();
    await site.shipAll(1, 2);
    await site.as.deploy("touch releases/1-*/index.html");
    expect(await hashedBy(site, () => expectOutcome("rolled-back", site.rollback(2)))).toEqual(["./index.html"]);
    expect(await hashedBy(site, () => site.run("verify"))).toContain("./conf/app.ini");
  });
});

test("an edit of a shared file that keeps its size and time blocks a rollback, whatever pawl has linked since", async () => {
  const site = await makeLiveSite({ keep: 9 });
  await site.shipAll(1, 2);
  await site.as.root(
    "cd current/conf; touch -r app.ini ../../../time; printf 'debug = ON!' >app.ini; touch -r ../../../time app.ini",
  );
  await site.shipAll(3, 4);
  for (const id of [1, 2]) expect(await site.rollback(4, "--to", id)).toMatchObject({ cause: "damaged" });
  await expectOutcome("rolled-back", site.rollback(4));
  expect(site.page("conf/app.ini")).toBe("debug = off");
});
