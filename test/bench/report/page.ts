import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SERVERS } from "../parts/servers.ts";
import { REPOSITORY } from "../paths.ts";
import { LINKS } from "../server.ts";
import { CHANGES } from "../site/build.ts";
import { TOOLS } from "../tools/tools.ts";
import { chart } from "./chart.ts";
import { comparisons, jobsOf } from "./comparisons.ts";
import { bytes, lead, NONE, number, paragraphs, table, times } from "./format.ts";
import { image, setup } from "./tables.ts";
import { describeCase, evaluateTargets } from "./targets.ts";

const DOCS = join(REPOSITORY, "docs");

/** Each fills what lies between `<!-- NAME -->` and `<!-- /NAME -->` in docs/speed.md. */
const SECTIONS = { job, publish, features, losses, setup };
const markersOf = (name) => new RegExp(`<!-- ${name} -->[\\s\\S]*<!-- /${name} -->`);

/** Reads the page, so that a missing marker stops the benchmark before it has measured anything. */
export function readPage() {
  const page = readFileSync(join(DOCS, "speed.md"), "utf8");
  for (const name of Object.keys(SECTIONS)) assert.ok(markersOf(name).test(page), `speed.md has no "${name}" markers`);
  return page;
}

export function writePage(page, results) {
  let filled = page;
  for (const [name, section] of Object.entries(SECTIONS)) {
    const text = section(results) || "Not measured.";
    filled = filled.replace(markersOf(name), () => `<!-- ${name} -->\n${text}\n\n<!-- /${name} -->`);
  }
  writeFileSync(join(DOCS, "speed.md"), filled);
  const jobs = jobsOf(results, "docs");
  if (jobs.length > 0) writeFileSync(join(DOCS, "speed.svg"), chart(jobs));
}

function job(results) {
  const jobs = jobsOf(results, "docs");
  const usual = results.one({ part: "job", site: "docs", tool: "script" });
  const total = (row, field) => `${number(row[field])} (${times(usual?.[field] / row[field])})`;
  return paragraphs(
    table(
      "In ms, with the speed against the usual script's job in brackets.",
      ["Job", "Download", "Pull", "Unzip", "Script", "Cold runner", "Warm runner"],
      jobs.map((row) => [
        ...[row.title, bytes(row.pulled), ...[row.coldPull, row.unzip, row.script].map(number)],
        ...[total(row, "ms"), total(row, "warm")],
      ]),
    ),
    image(results),
  );
}

function publish(results) {
  const tools = Object.keys(TOOLS).filter((tool) => tool !== "baseline");
  const sites = Object.keys(results.sites);
  return table(
    "In ms. The last two columns divide a peer's time by pawl's: below 1, in bold, pawl loses.",
    ["Site", "Change", ...tools.map((tool) => TOOLS[tool].title), "Tuned rsync ÷ pawl", "Best other ÷ pawl"],
    sites
      .flatMap((site) => comparisons(results, { site, link: "relay" }))
      .filter(({ change }) => change !== "nothing")
      .map((row) => [
        ...[row.site, CHANGES[row.change], ...tools.map((tool) => number(row.tools[tool]?.ms))],
        ...[lead(row.tuned, row.pawl), lead(row.bestUsual, row.pawl)],
      ]),
  );
}

function features(results) {
  const { one } = results;
  const command = (subject) => one({ part: "commands", site: "many", tool: "pawl", subject });
  const preview = (fields) => one({ part: "previews", subject: "new", ...fields });
  const servers = (tool) => one({ part: "servers", tool, servers: SERVERS });
  const rows = [
    ["A rollback", command("rollback"), "`ssh HOST true`", command("floor")],
    ["A staged switch", command("switch"), "`ssh HOST true`", command("floor")],
    ["A republish with a hook", one({ part: "hook", tool: "pawl" }), "Shipit", one({ part: "hook", tool: "shipit" })],
    ["A new preview", preview({ root: "alone" }), "Tuned rsync", preview({ tool: "tuned-rsync" })],
    ["A new preview among 2,200", preview({ root: "crowded" }), "Tuned rsync", preview({ tool: "tuned-rsync" })],
    ["Five servers", servers("pawl"), "Shipit", servers("shipit")],
  ].filter(([, pawl]) => pawl);
  const spread = servers("pawl")?.spread;
  const capped = one({ part: "memory", subject: "verify" });
  return paragraphs(
    table(
      "In ms.",
      ["Task", "Site", "pawl", "Sent", "Beside"],
      rows.map(([task, pawl, name, peer]) => [
        ...[task, pawl.site, number(pawl.ms), bytes(pawl.sent)],
        peer ? `${name}: ${number(peer.ms)}` : NONE,
      ]),
    ),
    spread !== undefined && `The last of the five servers switched ${number(spread)} ms after the first.`,
    capped && `A publish, a patch and \`verify\` of \`${capped.site}\` finish on a server with 256 MiB of memory.`,
  );
}

/** Where a peer is faster, and which targets are missed: a line for each kind, with its worst row. */
function losses(results) {
  const behind = Object.entries(LINKS).map(([link, title]) => {
    const rows = comparisons(results, { link }).filter(({ pawl, tuned }) => pawl && tuned);
    const lost = rows.filter(({ pawl, tuned }) => tuned < pawl).toSorted((a, b) => a.tuned / a.pawl - b.tuned / b.pawl);
    const worst = lost[0] && describeCase({ name: lost[0].name, value: lost[0].pawl, limit: lost[0].tuned });
    return worst && `${title}, tuned rsync is faster in ${lost.length} of ${rows.length} rows. Worst is ${worst}.`;
  });
  const [tuned, ...own] = ["tuned-rsync", "pawl", "prestage"].map((tool) => results.one({ part: "job", tool }));
  const [plain, staged] = own.map((row) => times(row?.ms / tuned?.ms));
  const cold =
    own[0]?.ms > tuned?.ms &&
    `On a cold runner, pawl's job takes ${plain} the time of tuned rsync's, and ${staged} with \`prestage\`.`;
  const missed = evaluateTargets(results)
    .filter(({ missed }) => missed.length > 0)
    .map(
      ({ target, cases, missed, worst }) =>
        `"${target}" is missed in ${missed.length} of ${cases.length}. Worst is ${describeCase(worst)}.`,
    );
  const lines = [cold, ...behind, ...missed].filter(Boolean).map((line) => `- ${line}`);
  return lines.join("\n") || "No peer was faster, and every target that was measured is met.";
}
