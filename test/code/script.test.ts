import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packServerScript } from "../../scripts/server-script.ts";

const top = join(import.meta.dirname, "../../src/server");
const read = (path) => readFileSync(join(top, path), "utf8");
const files = readdirSync(top, { recursive: true }).filter((path) => path.endsWith(".sh"));

/** The lines of some files that match, without comments, quoted text and the insides of tests. */
function linesMatching(paths, pattern) {
  return paths.flatMap((path) =>
    read(path)
      .replace(/^\s*#.*/gm, "")
      .replace(/'[^'\n]*'|\[\[ .*? \]\]|\(\(.*?\)\)/g, "…")
      .split("\n")
      .filter((line) => pattern.test(line))
      .map((line) => `${path}: ${line.trim()}`),
  );
}

const calling = (names) =>
  new RegExp(`(^\\s*|[|&;({] ?|\\b(then|else|do|if|until|while|exec) |! )(${names.join("|")}) `);

test("the script calls only its own functions, Bash's builtins, and the programs that it makes sure of", async () => {
  const source = files.map(read).join("\n");
  const known = new Set([
    ...Array.from(source.matchAll(/^ *(\w+)\(\) /gm), ([, name]) => name),
    ...(await execa("bash", ["-c", "compgen -b -k"])).stdout.split("\n"),
    .../tools_needed=\(([^)]+)\)/.exec(source)[1].split(/\s+/),
    // It looks for these where it can use them, or does without.
    ...["zstd", "setpriv", "fallocate"],
  ]);
  const commands = source
    .replace(/\\\n/g, " ")
    .replace(/^\s*#.*|^ *[\w |*-]+\)(?= |$)/gm, "")
    .replace(/'[^'\n]*'|\[\[ .*? \]\]|\(\(.*?\)\)|=\([^)]*\)/g, "…");
  const called = Array.from(
    commands.matchAll(/(?<=^ *|[|&;{!] |\$\(|\b(?:then|else|do|if|elif|until|while) )[a-z][a-z\d_]*(?=[ ;)]|$)/gm),
    ([name]) => name,
  );
  expect(called).toEqual(expect.arrayContaining(["mkdir", "write_intent"]));
  expect(called.filter((name) => !known.has(name))).toEqual([]);
});

test("rules write nothing", () => {
  const writers = [
    "write_\\w+",
    "make_\\w+",
    "remove_\\w+",
    "rename",
    "rm",
    "mkdir",
    "chmod",
    "touch",
    "append_record",
    "send\\w*",
    "lock",
  ];
  const writes = new RegExp(`${calling(writers).source}| >`);
  expect(linesMatching(["core/commit.sh"], writes)).not.toEqual([]);
  const rules = files.filter((path) => path.startsWith("rules/"));
  expect(linesMatching(rules, writes)).toEqual([]);
});

test("no line mixes && and ||", () => {
  expect(linesMatching(files, /&&.*\|\||\|\|.*&&/)).toEqual([]);
});

test("the head of the script fits into TCP's first window, with a request and SSH's own bytes", () => {
  const { head } = packServerScript(join(top, "main.sh"));
  expect(Buffer.from(head, "base64").length).toBeLessThan(14_480 - 1500);
});

test("only the file that declares a global assigns it", () => {
  const owners = files.flatMap((path) =>
    [...read(path).matchAll(/^(?:declare -A )?\w+=.*/gm)].flatMap(([line]) =>
      [...line.replace(/\(.*?\)/g, "").matchAll(/(\w+)=/g)].map(([, name]) => ({ name, path })),
    ),
  );
  expect(owners).toContainEqual({ name: "state", path: "core/state.sh" });
  for (const { name, path } of owners) {
    const others = files.filter((other) => other !== path);
    expect(linesMatching(others, new RegExp(`^(?!\\s*local )(.*\\s)?${name}(\\[[^ ]*\\])?\\+?=`))).toEqual([]);
  }
});
