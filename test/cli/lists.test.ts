import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readFlag } from "../../src/cli/settings.ts";
import { sharedFlag } from "../../src/release/globs.ts";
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

  test.each(["shared", "writable"])("--%s takes no pattern or variable for a name, but in a JSON list", (name) => {
    for (const [text, said] of [
      ["public/uploads/*.jpg", 'If you mean "public/uploads",'],
      ["data/?/*.db", 'If you mean "data",'],
      ["*.db", "Name each path"],
      ["var/{cache,log}", "Name each path"],
      ["~/up", 'If you mean "up",'],
      ["~deploy/up", 'If you mean "up",'],
      ["$UP", 'the variable "$UP"'],
      [`public/$\{UP}/a`, `the variable "$\{UP}"`],
      ["%UP%", 'the variable "%UP%"'],
      ["public\\uploads", 'If you mean "public/uploads",'],
      ["#cache", "comment"],
    ]) {
      expect(() => read(name, text), text).toThrow(said);
      expect(read(name, JSON.stringify([text]))).toEqual([text]);
      expect(sharedFlag(text)).toBe(`--shared '${JSON.stringify([text])}'`);
    }
    for (const directory of ["public/uploads", "cache"]) {
      expect(() => read(name, `${directory}/**`)).toThrow(`If you mean "${directory}",`);
      expect(() => read(name, JSON.stringify([`${directory}/*`]))).toThrow("is a pattern");
    }
    for (const path of ["app/[...slug]", "app/(shop)/@modal", "a~", "c#", "100%"])
      expect(read(name, path)).toEqual([path]);
  });

  test("a bad value of a list is shown as it was typed", () => {
    for (const text of ["/up", '["ok", "/up"]']) expect(() => read("shared", text)).toThrow(/, but is "\/up"\.$/);
  });

  test("--url is one URL", () => {
    for (const text of [
      "http://a/, http://b/",
      "http://a/,https://b/",
      "http://a/;HTTP://b",
      "http://a/ b",
      "http://a/\nb",
    ])
      expect(() => read("url", text), text).toThrow("Give one URL");
    for (const text of ["http://a/b,c%20d", "http://a/?to=http://b/"]) expect(read("url", ` ${text}\n`)).toBe(text);
  });

  test.runIf(route !== "flag")("no part of a comment is a value", () => {
    for (const [name, before, comment] of [
      ["allow", "studio.env\n", "# staging.env, production.env"],
      ["allow", "studio.env ", "# staging.env, production.env"],
      ["allow", "studio.env,", "#staging.env,production.env"],
      ["shared", "uploads\r\n  ", "# cache, logs"],
      ["writable", "", "## cache, logs ##"],
      ["exclude", "\uFEFF", "#*.map, *.sql"],
      ["exclude", "", "# *.map, *.sql"],
    ]) {
      expect(() => read(name, `${before}${comment}\r\nlast`)).toThrow(`has the comment "${comment}"`);
    }
    expect(() => read("target", "a@h:/a\n# b:hunter2@h:/b, c@h:/c")).toThrow(/^(?!.*hunter2).*has a comment/s);
    const globs = ["#*#", ".#*", "#*", "\\#a", "/a\\ #b"];
    expect(read("exclude", globs.join(", "))).toEqual(globs);
    expect(read("exclude", '["# a, b"]')).toEqual(["# a, b"]);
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
