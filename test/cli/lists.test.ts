import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readFlag } from "../../src/cli/settings.ts";
import { expectOutcome, makeLiveSite, warningsOf } from "../rig/live.ts";
import { pawl, scratch } from "../rig/pawl.ts";
import { readTree, writeTree } from "../rig/tree.ts";

const clean = { "index.html": "page", "storage/seed": "", "public/db/old.txt": "" };
const built = { ...clean, "app.map": "", "dump.sql": "rows" };

/** The three ways to give a flag's value. */
const routes = {
  flag: (name, text) => ({ flags: [`--${name}`, text] }),
  variable: (name, text) => ({ env: { [`PAWL_${name.toUpperCase()}`]: text } }),
  input: (name, text) => ({ env: { [`PAWL_INPUT_${name.toUpperCase()}`]: text } }),
};

function pack(tree, { flags = [], env } = {}) {
  const cwd = scratch();
  writeTree(join(cwd, "site/dist"), tree);
  return pawl(["pack", "site/dist", "--passport", "passport", "--pipeline-id", 1, ...flags], { env, cwd });
}

describe.each(Object.entries(routes))("by %s", (route, give) => {
  const read = (name, text) => {
    const { flags, env = {} } = give(name, text);
    return readFlag(name, flags ? { [name]: [text] } : {}, env);
  };

  test.for([
    "*.map *.sql",
    "*.map;*.sql",
    "*.map | *.sql",
    '"*.map","*.sql"',
    "'*.map' '*.sql'",
    "“*.map”, “*.sql”",
    "[*.map, *.sql]",
    "*.map, *.sql",
    "*.map\r\n*.sql",
    "*.map\n*.sql # dumps",
    "- *.map\n- *.sql",
    '["*.map", "*.sql"]',
    "*.{map, sql}",
    "dist/*.{map,sql}",
    "./site/dist/*.{map,sql}",
    "dist\\*.{map,sql}",
  ])("--exclude %j is the clean list, or invalid with what was meant", async (text) => {
    const result = await pack(built, give("exclude", text));
    if (result.outcome === "done") expect(result.release).toBe((await pack(clean)).release);
    else
      expect(result).toMatchObject({
        outcome: "invalid",
        message: expect.stringMatching(/mean .*"\/?\*\.(sql|\{map,sql\})"/),
      });
  });

  test.each(["shared", "writable"])("--%s takes no list for one path", (name) => {
    const lists = [
      "[uploads, storage]",
      "uploads storage",
      "uploads;storage",
      "'uploads','storage'",
      "- uploads\n- storage",
    ];
    for (const text of route === "flag" ? [...lists, "uploads,storage", "uploads\nstorage"] : lists) {
      expect(() => read(name, text), text).toThrow('If you mean "uploads", "storage", give');
    }
    for (const text of ["[cache]", '"cache"', "cache # pages"]) expect(() => read(name, text)).toThrow('mean "cache",');
    for (const text of [".env storage/", "a/b c/d", "a/b .env"]) expect(() => read(name, text)).toThrow("If you mean");
    expect(read(name, '["uploads", "my files, old"]')).toEqual(["uploads", "my files, old"]);
    for (const path of ["public/my files", "app/[id]"]) expect(read(name, path)).toEqual([path]);
  });

  test("--allow is read as --exclude is", async () => {
    const tree = { ...clean, ".env.example": "", ".env.dist": "" };
    const { message } = await expectOutcome("invalid", pack(tree, give("allow", ".env.example;.env.dist")));
    expect(message).toContain('seems to mean ".env.example", ".env.dist"');
    await expectOutcome("done", pack(tree, give("allow", '[".env.example", ".env.dist"]')));
  });
});

test("what was misread changes nothing, and the reading that is named works", async () => {
  const site = await makeLiveSite();
  const build = writeTree(join(site.dir, "dist"), built);
  const publish = (...flags) => site.run("publish", build, "--pipeline-id", 1, ...flags);
  for (const [meant, ...flags] of [
    ['"/*.sql"', "--exclude", "dist/*.sql"],
    ['"/leak.js"', "--exclude", "dist/leak.js"],
    ['"/dump.sql"', "--exclude", `${build}/dump.sql`],
    ['"public/db/*.txt"', "--exclude", "db/*.txt", "--web-root", "public"],
    ['"uploads"', "--shared", "dist/uploads"],
    ['"public/uploads", "storage"', "--writable", "public/uploads storage"],
  ]) {
    expect((await expectOutcome("invalid", publish(...flags))).message).toContain(`seems to mean ${meant}.`);
  }
  expect(existsSync(site.path("current"))).toBe(false);
  await expectOutcome("accepted", publish("--exclude", "/*.sql", "--exclude", "/dist/*.map"));
  expect(readTree(site.path("current"))).toEqual({ ...clean, "app.map": "" });
});

test("a glob that matches nothing is named, but not an --allow for what is no part of a build", async () => {
  const site = await makeLiveSite();
  const unused = ["--exclude", "*.bak", "--exclude", "leak.js", "--allow", "*.example"];
  const used = ["--exclude", "a b", "--exclude", "*.ini", "--exclude", "app.ini", "--shared", "data"];
  const allowed = ["index.ph?", "dat?", "old-uploads"].flatMap((glob) => ["--allow", glob]);
  const warnings = warningsOf(await site.ship(1, { "a b": "", a: "" }, ...unused, ...used, ...allowed));
  expect(warnings.match(/\S+ ".*" matches nothing/g).map((text) => text.split('"')[1])).toEqual([
    "*.bak",
    "leak.js",
    "*.example",
  ]);
  expect(site.page("a")).toBe("");
});
