import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { until } from "../rig/daemon.ts";
import { expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";
import { writeTree } from "../rig/tree.ts";
import { webUid } from "../rig/users.ts";

beforeEach(({ skip }) => needRoot({ skip }));

test("an upload is warned of when its release is replaced, and rescued when it is retired", async () => {
  const site = await makeLiveSite({ ssh: true });
  const { release } = await site.ship(1);
  await site.openToWeb("current/uploads");
  await site.as.web("head -c 2000000 /dev/zero >current/uploads/invoice.pdf");
  const replaced = warningsOf(await site.ship(2));
  for (const word of ["uploads/invoice.pdf", "--shared", "--writable"]) expect(replaced).toContain(word);
  expect(existsSync(site.path("current/uploads/invoice.pdf"))).toBe(false);

  expect(warningsOf(await site.ship(3))).toContain(`rescued/${release}`);
  await until(() => site.remnants().length === 0);
  expect(site.kept()).toEqual([2, 3]);
  expect(Object.keys(site.rescued())).toEqual([`${release}/uploads/invoice.pdf`]);
  expect(statSync(site.path("rescued", release, "uploads/invoice.pdf"))).toMatchObject({ size: 2e6, uid: webUid });

  for (const { stderr } of [await site.ship(4), await site.run("status"), await site.run("doctor")]) {
    expect(stderr).toMatch(/rescued.*\b2(\.\d+)? MB|\b2(\.\d+)? MB.*rescued/);
  }
  expect(Object.keys(site.rescued())).toHaveLength(1);
});

test("a release that nobody wrote into goes whole, and in silence", async () => {
  const site = await makeLiveSite();
  const more = (id) => ({ [`assets/${id}.js`]: "script", home: { link: "index.html" }, run: { executable: "" } });
  const results = [];
  for (const id of [1, 2, 3, 4]) results.push(await site.ship(id, more(id), "--shared", "var/data"));
  results.push(await site.run("status"), await site.run("doctor"));
  expect(results.map(({ stderr }) => stderr).join("\n")).not.toMatch(/rescued|stray|warning:/);
  expect([site.kept(), site.remnants(), site.rescued()]).toEqual([[3, 4], [], {}]);
});

test("strays of any name and kind are rescued as they are", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1, { "a*": "built", "new\nline": "built" });
  await site.openToWeb("current/ current/uploads");
  await site.as.web(String.raw`cd current; umask 002
    for name in $'uploads/two\nlines' $'uploads/caf\xe9' 'uploads/ back\slash ' -rf '*' abc new line .hidden $'index.html\n'; do
      printf kept >"./$name"
    done
    mkdir -p $'deep\xff/er'; printf kept >$'deep\xff/er/file'; : >empty
    (umask 077; printf kept >private); ln -s /nowhere dangling; mkfifo pipe`);
  const { stderr } = await site.ship(2);
  expect(stderr).not.toMatch(/^lines/m);
  await site.ship(3);
  const names = ["uploads/two\nlines", "uploads/caf\xe9", "uploads/ back\\slash ", "-rf", "*", "abc", "new", "line"];
  names.push(".hidden", "index.html\n", "deep\xff/er/file", "private");
  expect(site.rescued(release)).toEqual({
    ...Object.fromEntries(names.map((name) => [name, "kept"])),
    empty: "",
    dangling: { link: "/nowhere" },
    pipe: { special: true },
  });
  expect(statSync(site.path("rescued", release, "private")).mode & 0o777).toBe(0o600);
  expect(site.remnants()).toEqual([]);
});

test("an altered file is warned of and rescued, even if it kept its size and time", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1, {
    "was-file": "",
    "was-directory/file": "",
    "was-link": { link: "index.html" },
  });
  await site.as.deploy(`cd current; printf 'page X' >index.html; touch -r conf/app.ini index.html
    rm -r was-*; mkdir was-file; printf a >was-file/inner; printf b >was-directory; printf c >was-link`);
  expect(warningsOf(await site.ship(2))).toMatch(/index\.html|was-/);
  await site.ship(3);
  expect(site.rescued(release)).toEqual({
    "index.html": "page X",
    "was-file/inner": "a",
    "was-directory": "b",
    "was-link": "c",
  });
});

test("an altered file that several releases share is rescued once, and reaches no new release", async () => {
  const site = await makeLiveSite();
  const { release } = await site.shipAll(1, 2);
  // As scp -p leaves it.
  await site.as.root("printf 'debug = on' >current/conf/app.ini; touch -d @1700000000 current/conf/app.ini");
  expect(warningsOf(await site.ship(3))).toContain("conf/app.ini");
  expect(site.page("conf/app.ini")).toBe("debug = off");
  await site.ship(4);
  expect(site.rescued()).toEqual({ [`${release}/conf/app.ini`]: "debug = on" });
});

test("an edit made while old releases are being deleted reaches no new release", async () => {
  const site = await makeLiveSite();
  await site.shipAll(1, 2);
  const file = site.path("current/conf/app.ini");
  const edit = `chmod u+w ${file}; printf 'debug = on' >${file}; touch -d @1700000000 ${file}`;
  writeTree(site.tools, { nice: { executable: `#!/bin/sh\n[ "$1" != xargs ] || { ${edit}; }\nexec "$@"` } });
  await site.ship(3);
  await until(() => site.remnants().length === 0);
  rmSync(`${site.tools}/nice`);
  expect(site.page("conf/app.ini")).toBe("debug = on");
  await site.ship(4);
  expect(site.page("conf/app.ini")).toBe("debug = off");
});

test("an edit that the listing does not give away is rescued", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1);
  await site.as.deploy(`cd current; printf 'page X' >index.html; touch -r conf/app.ini index.html
    find . -mindepth 1 -printf '%y %m %i %C@/%s %T@/%p\\0' >${site.path(".pawl/meta", release)}.meta/listing`);
  await site.shipAll(2, 3);
  await until(() => site.remnants().length === 0);
  expect(site.rescued(release)).toEqual({ "index.html": "page X" });
});

test("a file that several releases share is not lost when they are retired together", async () => {
  const site = await makeLiveSite({ keep: 5 });
  await site.shipAll(1, 2, 3);
  await site.as.root("printf 'debug = on' >current/conf/app.ini");
  await site.ship(4);
  await site.ship(5, {}, "--keep-releases", 1);
  expect(Object.values(site.rescued())).toEqual(["debug = on"]);
});

test("what a person put into a staged release survives staging it again, and its retirement", async () => {
  const site = await makeLiveSite();
  await site.ship(1);
  const { release } = await site.stage(2);
  for (const note of ["first", "second"]) {
    await site.as.deploy(`cd releases/${release}; printf ${note} >note; printf '${note} edit' >index.html`);
    await expectOutcome("done", site.stage(2));
  }
  await site.ship(3);
  expect(site.kept()).toEqual([1, 3]);
  expect(Object.values(site.rescued()).sort()).toEqual(["first", "first edit", "second", "second edit"]);
});

test("a rescue overwrites nothing that is in rescued/ already", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1);
  await site.as.deploy(
    `mkdir -p rescued/${release}; printf earlier >rescued/${release}/note; printf later >current/note`,
  );
  await site.shipAll(2, 3);
  expect(readFileSync(site.path("rescued", release, "note"), "utf8")).toBe("earlier");
  expect(Object.values(site.rescued()).sort()).toEqual(["earlier", "later"]);
});

test("while rescued/ cannot be written to, the strays stay where they are", async () => {
  const site = await makeLiveSite();
  const { release } = await site.ship(1);
  await site.as.root("mkdir rescued; printf kept >current/note");
  expect(warningsOf(await site.shipAll(2, 3))).toContain(release);
  await site.as.root("chown --reference=. rescued");
  await site.ship(4);
  expect(Object.values(site.rescued())).toEqual(["kept"]);
  expect([site.kept(), site.remnants()]).toEqual([[3, 4], []]);
});

describe("with hooks", () => {
  const inRelease = 'cd "$PAWL_RELEASE_DIR"';

  test("what before-switch made or changed is the release's own: it verifies, and is deleted", async () => {
    const site = await makeLiveSite();
    site.hook(
      "before-switch",
      `${inRelease}; mkdir -p cache; echo compiled >cache/views; echo tuned >conf/app.ini; ln -sfn cache latest`,
    );
    await site.ship(1);
    await expectOutcome("done", site.run("verify"));
    for (const id of [2, 3]) expect(warningsOf(await site.ship(id))).toBe("");
    expect([site.kept(), site.remnants(), site.rescued()]).toEqual([[2, 3], [], {}]);
  });

  test("an own file that has changed, a stray beside it and what after-switch made are rescued", async () => {
    const site = await makeLiveSite();
    site.hook(
      "before-switch",
      `${inRelease}; install -d -m 775 -g ${webUid} var; umask 0; printf empty >var/db; echo compiled >var/views`,
    );
    site.hook("after-switch", `${inRelease}; printf warmed >warm.log`);
    const { release } = await site.ship(1);
    await site.as.web("printf order >current/var/db; printf session >current/var/session");
    await site.shipAll(2, 3);
    expect(site.rescued(release)).toEqual({ "var/db": "order", "var/session": "session", "warm.log": "warmed" });
  });

  test("before-switch owns nothing in a release that has been live", async () => {
    const site = await makeLiveSite();
    site.hook("before-switch", `${inRelease}; printf $PAWL_SWITCH >by-$PAWL_SWITCH`);
    const { release } = await site.ship(1);
    await site.as.deploy("printf invoice >current/uploads/invoice.pdf");
    await site.ship(2);
    await expectOutcome("rolled-back", site.rollback(2));
    await site.shipAll(3, 4);
    expect(site.rescued(release)).toEqual({ "uploads/invoice.pdf": "invoice", "by-rollback": "rollback" });
  });

  test("a stray in a staged release stays one, however often before-switch runs", async () => {
    const site = await makeLiveSite();
    site.hook("before-switch", `${inRelease}; echo compiled >cache; test -e "$PAWL_ROOT/mended"`);
    const { release } = await site.stage(1);
    await site.as.deploy(`printf kept >releases/${release}/note`);
    await expectOutcome("refused", site.click(1));
    await site.as.deploy("touch mended");
    await expectOutcome("accepted", site.click(1));
    await site.shipAll(2, 3);
    expect(site.rescued(release)).toEqual({ note: "kept" });
  });

  test("a release that before-switch wrote into and vetoed can be clicked later, or goes without a rescue", async () => {
    const site = await makeLiveSite();
    site.hook("before-switch", `${inRelease}; echo $RANDOM | tee -a cache >>conf/app.ini; test -e "$PAWL_ROOT/mended"`);
    for (const id of [1, 2]) {
      await site.stage(id);
      await expectOutcome("refused", site.click(id));
    }
    await site.as.deploy("touch mended");
    await expectOutcome("accepted", site.click(2));
    await expectOutcome("done", site.run("verify"));
    expect([site.kept(), site.rescued()]).toEqual([[2], {}]);
  });
});
