import { beforeEach, expect, test } from "vitest";
import { expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { needRoot } from "../rig/namespace.ts";

beforeEach(({ skip }) => needRoot({ skip }));

const insert = (path) => `/usr/bin/python3 -c "import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
  db.execute('create table if not exists visits (id)')
  db.execute('insert into visits values (1)')
  print(db.execute('select count(*) from visits').fetchone()[0])" "${path}"`;

const aboutSqlite = ({ findings }) => findings.filter(({ text }) => text.includes("SQLite"));

test.for([
  ["by its header", "var/the store.bin", insert("shared/var/the store.bin"), 1],
  ["by its name, while it is empty", "App.SQLite", "touch shared/App.SQLite", 0],
])("a shared SQLite file is known %s, and the advice lets the site write to it", async ([, path, make, rows]) => {
  const site = await makeLiveSite();
  await site.as.deploy(`mkdir -p shared/var; ${make}`);
  await site.openToWeb(`"shared/${path}"`);
  await site.stage(1, {}, "--shared", path);
  const warning = warningsOf(await expectOutcome("accepted", site.click(1)));
  await expect(site.as.web(insert(`current/${path}`))).rejects.toThrow(/readonly database|unable to open/);
  expect(warning).toContain("journal beside it");
  const [finding] = aboutSqlite(await expectOutcome("done", site.run("doctor")));
  expect(finding.status).toBe("warning");
  for (const line of finding.text.split("\n")) expect(warning).toContain(line);

  await site.as.deploy(/mkdir .*/.exec(warning)[0]);
  const [, directory, old, database] = /--shared '?(.*?)'? in its place, with --allow '?(.*?)'?, .* open "(.*)"/.exec(
    warning,
  );
  expect(aboutSqlite(await site.run("doctor"))).toEqual([]);
  expect(warningsOf(await site.ship(2, {}, "--shared", directory, "--allow", old))).toBe("");
  expect(await site.as.web(insert(`current/${database}`))).toBe(`${rows + 1}`);
  await expectOutcome("rolled-back", site.rollback(2));
  expect(await site.as.web(insert(`current/${path}`))).toBe(`${rows + 2}`);
});

test("another file, or a database in a directory that the group can write to, gives no warning", async () => {
  const site = await makeLiveSite();
  await site.as.deploy("mkdir -p shared/open; echo text >shared/other.db; touch shared/{empty.txt,open/app.db}");
  await site.openToWeb("shared/open shared/open/app.db");
  const flags = ["other.db", "empty.txt", "open/app.db"].map((path) => `--shared=${path}`);
  expect(warningsOf(await site.ship(1, {}, ...flags))).toBe("");
  expect(await site.as.web(insert("current/open/app.db"))).toBe("1");
});
