import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { outcomes } from "../../src/base/outcome.ts";
import { commands } from "../../src/cli/commands.ts";
import { flags, spelling, variable } from "../../src/cli/flags.ts";
import { limits } from "../../src/release/walk.ts";

const top = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(top, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(top, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** The first two cells of each row under a heading, where the first is code. */
function rows(page, heading) {
  const section = read(page)
    .split(/^#+ /m)
    .find((part) => part.startsWith(`${heading}\n`));
  return Array.from(section.matchAll(/^\| `([^`]+)` \|([^|]*)\|/gm), ([, name, second]) => [name, second.trim()]);
}

test("the README and the runbook have every outcome, with its exit code", () => {
  const real = Object.entries(outcomes).map(([name, { exitCode }]) => [name, String(exitCode)]);
  expect(Object.fromEntries(rows("README.md", "Outcomes"))).toEqual(Object.fromEntries(real));
  expect(rows("docs/runbook.md", "Outcomes").map(([name]) => name)).toEqual(Object.keys(outcomes));
});

test("the manual has every command and flag, with its default", () => {
  expect(rows("docs/commands.md", "Commands").map(([usage]) => usage)).toEqual(commands.map(({ usage }) => usage));
  const real = Object.entries(flags).map(([name, flag]) => [
    spelling(name) + (flag.value ? ` <${flag.value}>` : ""),
    typeof flag.default === "number" ? String(flag.default) : "",
  ]);
  expect(rows("docs/commands.md", "Flags")).toEqual(real);
});

test("the manual states the real limits", () => {
  for (const limit of [
    limits.entries.toLocaleString("en"),
    `${limits.bytes / 1e9} GB`,
    `${limits.pathBytes.toLocaleString("en")} bytes`,
  ]) {
    expect(read("docs/releases.md")).toContain(`| ${limit} |`);
  }
});

test("the template allows only the stale code to fail, and passes only flags that exist", () => {
  const template = read("templates/publish.yml");
  const allowed = Object.values(parseAllDocuments(template)[1].toJS()).flatMap(
    (job) => job.allow_failure?.exit_codes ?? [],
  );
  expect(new Set(allowed)).toEqual(new Set([outcomes["stale-rejected"].exitCode]));
  const known = ["PAWL_INPUT_DIR", ...Object.keys(flags).map((name) => variable(name, "PAWL_INPUT_"))];
  expect(template.match(/PAWL_INPUT_\w+/g).filter((name) => !known.includes(name))).toEqual([]);
});

test.each(pages)("%s shows only flags that its commands have, and its links lead somewhere", (page) => {
  for (const [line, name, rest] of read(page).matchAll(/(?:^|`)pawl ([a-z-]+)([^`\n|]*)/gm)) {
    const command = commands.find(({ usage }) => usage.split(" ")[0] === name);
    const known = [...(command?.flags ?? []), "json", "version", "help"].map(spelling);
    expect(
      (rest.match(/--[a-z-]+/g) ?? []).filter((flag) => !known.includes(flag)),
      line,
    ).toEqual([]);
  }
  for (const [link, file, anchor] of read(page)
    .replace(/^```.*?^```/gms, "")
    .matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const path = file ? join(dirname(page), file) : page;
    expect(existsSync(join(top, path)), link).toBe(true);
    if (!anchor) continue;
    const headings = Array.from(read(path).matchAll(/^#+ (.*)/gm), ([, text]) =>
      text.toLowerCase().replace(/[^\w -]/g, ""),
    );
    expect(
      headings.map((text) => text.replaceAll(" ", "-")),
      link,
    ).toContain(anchor);
  }
});
