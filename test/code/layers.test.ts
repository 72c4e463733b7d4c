import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const src = join(import.meta.dirname, "../../src");

// From the top down. A folder imports only from itself and from the rows below its own.
const layers = [
  ["main.ts"],
  ["cli"],
  ["commands"],
  ["setup"],
  ["steps"],
  ["report"],
  ["transfer", "check", "gitlab", "web"],
  ["protocol"],
  ["release", "connection"],
  ["base"],
];

const folderOf = (file) => file.split("/")[0];
const depthOf = (file) => layers.findIndex((layer) => layer.includes(folderOf(file)));
const files = readdirSync(src, { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
const imports = files.flatMap((file) =>
  Array.from(readFileSync(join(src, file), "utf8").matchAll(/"(\.\.?\/[^"]+\.ts)"/g), ([, path]) => ({
    file,
    imported: join(dirname(file), path),
  })),
);

test("every folder has its layer", () => {
  expect(new Set(files.map(folderOf))).toEqual(new Set(layers.flat()));
});

test("imports only go down", () => {
  const crossing = imports.filter(({ file, imported }) => folderOf(file) !== folderOf(imported));
  expect(crossing).toContainEqual({ file: "main.ts", imported: "cli/program.ts" });
  expect(crossing.filter(({ file, imported }) => depthOf(imported) <= depthOf(file))).toEqual([]);
});

test("no command imports another", () => {
  expect(imports.filter(({ file, imported }) => [file, imported].every((end) => folderOf(end) === "commands"))).toEqual(
    [],
  );
});
