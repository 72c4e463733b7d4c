import { beforeEach, describe, expect, test } from "vitest";
import { app, expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { serve } from "../rig/served.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("--rollback-unverified returns to a release that before-switch compiled a cache into", async () => {
  const site = await makeLiveSite();
  const nginx = await serve(site);
  site.hook(
    "before-switch",
    `cd "$PAWL_RELEASE_DIR"; mkdir -p cache; echo $RANDOM >cache/config; echo tuned >>conf/app.ini; rm -f installer
    [[ $PAWL_RELEASE != 2-* ]] || { rm index.html; : >index.html; }`,
  );
  const { release } = await site.ship(1, { installer: "" });
  const result = await site.publish(2, app(2), "--rollback-unverified", "--check-timeout", 0);
  expect(result, result.stderr).toMatchObject({ outcome: "unverified", live: release });
  expect(await nginx.get()).toBe("page 1");
});

test.for([
  [
    "a log appears, and modes and times change",
    "echo oops >error_log; chmod -R g+w .; chmod +x index.html; chmod -x run; touch *",
  ],
  ["it is given to the web server's user", `chown -R ${webUid}:${webUid} .`],
  [
    "a published file and a stray directory cannot be read",
    `mkdir sessions; touch sessions/one; chown ${webUid} index.html sessions; chmod go= index.html sessions`,
  ],
  ["an own file is changed or deleted", "echo order >>db; rm cache"],
])("a rollback returns to a release where %s", async ([, meddling]) => {
  const site = await makeLiveSite();
  site.hook("before-switch", '[[ $PAWL_SWITCH != publish ]] || touch "$PAWL_RELEASE_DIR"/{db,cache}');
  await site.ship(1, { run: { executable: "" } });
  await site.as.root(`cd current; ${meddling}`);
  await site.ship(2);
  await expectOutcome("rolled-back", site.rollback(2));
  expect(site.page()).toBe("page 1");
});

test("published files that are altered, missing or relinked block a rollback, and strays are not blamed", async () => {
  const site = await makeLiveSite();
  await site.ship(1, { home: { link: "index.html" }, "gone.css": "" });
  await site.as.deploy(`cd current; echo oops >error_log; printf 'page X' >index.html; touch -r conf/app.ini index.html
    rm gone.css; mv conf/app.ini moved; ln -s ../moved conf/app.ini; ln -sfn conf/app.ini home`);
  await site.ship(2);
  const { message } = await expectOutcome("refused", site.rollback(2));
  for (const path of ["index.html", "gone.css", "conf/app.ini", "home"]) expect(message).toContain(path);
  expect(message).toContain("--allow-damaged");
  expect(message).not.toMatch(/error_log|stage/i);
  expect(site.page()).toBe("page 2");
});

test("verify names strays and changed modes, apart from altered files", async () => {
  const site = await makeLiveSite();
  await site.ship(1);
  const changes = {
    error_log: "echo oops >current/error_log",
    "conf/app.ini": "rm current/error_log; chmod g+w current/conf/app.ini",
    "index.html": "echo oops >current/error_log; echo edit >>current/index.html",
  };
  let message = "";
  for (const [path, change] of Object.entries(changes)) {
    await site.as.deploy(change);
    ({ message } = await expectOutcome("unverified", site.run("verify")));
    expect(message).toContain(path);
  }
  const places = Object.keys(changes).map((path) => message.split(/\n|\. /).findIndex((part) => part.includes(path)));
  expect(places).not.toContain(-1);
  expect(new Set(places).size, message).toBe(3);
});

describe.for(["fillBlocks", "fillInodes"])("after %s", (fill) => {
  // Longer than a block, so that the journal must grow.
  const reason = ["--reason", "The site is down. ".repeat(100)];

  test("one rollback after another works, and a publish fails cleanly until there is room", async () => {
    const site = await makeLiveSite({ disk: {}, keep: 5 });
    await site.shipAll(1, 2, 3);
    for (const id of [3, 2]) {
      await site.disk[fill]();
      await expectOutcome("rolled-back", site.run("rollback", "--expect", id, ...reason));
      expect(site.page()).toBe(`page ${id - 1}`);
    }
    await site.disk[fill]();
    await expectOutcome(
      "failed",
      site.publish(
        4,
        app(4, Object.fromEntries([...Array(200).keys()].map((name) => [name, "x".repeat(9000) + name]))),
      ),
    );
    expect(await site.run("status")).toMatchObject({ state: "settled", generation: 3 });
    expect((await site.run("history")).entries.filter(({ outcome }) => outcome === "rolled-back")).toHaveLength(2);
    await site.disk.free();
    await site.ship(4);
  });

  test.for([
    ["restore", "ln -sfn releases/1-* current", 2],
    ["keep", "echo 1 >max-generation", 2],
    ["keep", "rm journal.jsonl", 2],
  ])("recover --%s works after %s", async ([mode, meddling, id]) => {
    const site = await makeLiveSite({ disk: {} });
    await site.shipAll(1, 2);
    await site.as.deploy(meddling);
    await site.disk[fill]();
    const result = await site.run("recover", `--${mode}`, ...reason);
    expect(result, result.stderr).toMatchObject({ outcome: "done", state: "settled", generation: 2 });
    expect(site.page()).toBe(`page ${id}`);
  });

  test("with no room for the copies that a new hook calls for, a rollback goes ahead and warns", async () => {
    const site = await makeLiveSite({ disk: {} });
    const files = Object.fromEntries([...Array(20).keys()].map((name) => [name, "x".repeat(100_000) + name]));
    for (const id of [1, 2]) await site.ship(id, files);
    await site.stage(3, files);
    site.hook("before-switch", "true");
    await site.disk[fill]();
    expect(warningsOf(await expectOutcome("rolled-back", site.rollback(2)))).toMatch(/hook/);
    await expectOutcome("done", site.run("verify"));
    await expectOutcome("failed", site.click(3));
    expect(site.page()).toBe("page 1");
  });
});
