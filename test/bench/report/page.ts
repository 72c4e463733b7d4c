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
import { evaluateTargets } from "./targets.ts";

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

/** Where a peer is faster: a line for each kind of row, with the worst. The targets' misses are only counted. */
function losses(results) {
  const behind = Object.keys(LINKS).flatMap((link) =>
    ["tuned-rsync", "shipit"].map((peer) => lossTo(results, peer, link)),
  );
  const measured = evaluateTargets(results).filter(({ cases }) => cases.length > 0);
  const missed = measured.filter(({ missed }) => missed.length > 0);
  const targets = `pawl misses ${missed.length} of its own ${measured.length} targets in some row. The benchmark's output lists them.`;
  const lines = [lossOfTheJob(results), ...behind, missed.length > 0 && targets];
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n") || "No peer was faster in any row.";
}

function lossOfTheJob(results) {
  const [tuned, ...own] = ["tuned-rsync", "pawl", "prestage"].map((tool) => results.one({ part: "job", tool })?.ms);
  const [plain, staged] = own.map((ms) => times(ms / tuned));
  return (
    own[0] > tuned &&
    `On a cold runner, pawl's job takes ${plain} the time of tuned rsync's, and ${staged} with \`prestage\`.`
  );
}

function lossTo(results, peer, link) {
  const rows = comparisons(results, { link }).filter(({ pawl, tools }) => pawl && tools[peer]);
  const ratio = (row) => row.tools[peer].ms / row.pawl;
  const lost = rows.filter((row) => ratio(row) < 1).toSorted((a, b) => ratio(a) - ratio(b));
  if (lost.length === 0) return "";
  const [{ site, change, pawl, tools }] = lost;
  const worst = `\`${site}\` (${CHANGES[change].toLowerCase()}): ${number(tools[peer].ms)} ms against ${number(pawl)}`;
  return `${TOOLS[peer].title} is faster ${LINKS[link].toLowerCase()} in ${lost.length} of ${rows.length} rows, most on ${worst}.`;
}
