import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { makeSite } from "./pawl.ts";

/**
 * A root of previews, from `makeSite` or `makeUserSite`. `root.preview(name)` has the looks of a site, and shares the
 * root's `env`.
 */
export async function makePreviews(make = makeSite, options = {}) {
  const root = await make({ ...options, init: false });
  expect(await root.run("init", "--previews", "--project", "test")).toMatchObject({ outcome: "done" });
  return Object.assign(root, { preview: (name) => previewOf(root, name) });
}

export function previewOf(root, name) {
  const path = (...parts) => root.path("previews", name, ...parts);
  const run = (...args) => root.run(...args, "--preview", name);
  return {
    env: root.env,
    path,
    run,
    publish: (id, tree, ...flags) => root.publish(id, tree, "--preview", name, ...flags),
    remove: (id) => run("remove", ...(id ? ["--pipeline-id", id] : [])),
    /** Undefined if the preview is not live. */
    page: () => (existsSync(path("current")) ? readFileSync(path("current/index.html"), "utf8") : undefined),
    /** All that takes space: releases, live or retired, their records, and uploads. */
    holdings: () =>
      ["releases", ".pawl/meta", ".pawl/uploads"].flatMap((dir) =>
        existsSync(path(dir)) ? readdirSync(path(dir)) : [],
      ),
    journal: () => readFileSync(path("journal.jsonl"), "utf8").trimEnd().split("\n").map(JSON.parse),
    /** As if its last publish had been that many days earlier. */
    age: (days) => writeFileSync(path("lease"), `${Number(readFileSync(path("lease"), "utf8")) - days * 86_400}\n`),
  };
}
