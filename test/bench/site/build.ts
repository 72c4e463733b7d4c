import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "./random.ts";

export const CHANGES = {
  first: "First publish",
  percent: "1% of files",
  pages: "Every page",
  commit: "One line of source",
  nothing: "Nothing",
};

/**
 * Takes over the site in `dir`. `rebuild` turns it into the next pipeline's build, by one of its `changes`. A site
 * that has `editions`, the builds of successive commits, changes to the next of those, and is never edited.
 */
export function openBuild(dir, { editions } = {}) {
  let files = filesIn(dir);
  const pages = files.filter((path) => path.endsWith(".html"));
  // Each kind of change counts for itself, so a row edits the same files whether or not other rows ran.
  const counts = { percent: 0, pages: 0, commit: 0 };
  if (!editions) stampPages(pages, counts.pages);
  const build = {
    dir,
    files: files.length,
    bytes: files.reduce((sum, path) => sum + statSync(path).size, 0),
    pipeline: 100,
    changes: editions ? ["first", "commit", "nothing"] : ["first", "percent", "pages", "nothing"],
    rebuild(change = editions ? "commit" : "percent") {
      if (change === "percent") editOnePercent(files, ++counts.percent);
      if (change === "pages") stampPages(pages, ++counts.pages);
      if (change === "commit") files = replace(dir, editions[++counts.commit % editions.length]);
      const now = new Date();
      for (const path of files) utimesSync(path, now, now);
      build.pipeline++;
    },
  };
  return build;
}

function filesIn(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => join(entry.parentPath, entry.name)).sort();
}

function replace(dir, edition) {
  rmSync(dir, { recursive: true });
  cpSync(edition, dir, { recursive: true });
  return filesIn(dir);
}

function editOnePercent(files, count) {
  const random = seeded(`edit ${count}`);
  const chosen = new Set();
  while (chosen.size < files.length / 100) chosen.add(files[random.below(files.length)]);
  for (const path of chosen) {
    edit(path, (text) => {
      const middle = text.indexOf("\n", text.length / 2) + 1 || text.length;
      return `${text.slice(0, middle)}A new line, ${random.hex(24)}.\n${text.slice(middle)}`;
    });
  }
}

/** Names a new bundle in each `<head>`. In every second page the line's length changes too, moving all that follows. */
function stampPages(pages, count) {
  const hash = seeded(`bundle ${count}`).hex(11);
  for (const [index, path] of pages.entries()) {
    const line = `\n<script defer src="/bundle-${hash.slice(0, index % 2 && count % 2 ? 11 : 8)}.js"></script>\n`;
    edit(path, (text) => text.replace(/(<head>)(\n<script defer src="\/bundle-.*\n)?/, `$1${line}`));
  }
}

/** Overwrites in place: emptying a file first makes ext4 write it out as it closes, which is slow. */
function edit(path, change) {
  const text = change(readFileSync(path, "latin1"));
  writeFileSync(path, text, { encoding: "latin1", flag: "r+" });
  truncateSync(path, text.length);
}
