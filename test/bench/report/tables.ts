import { JOURNALS } from "../parts/lock.ts";
import { SERVER_MEMORY } from "../parts/memory.ts";
import { CROWD } from "../parts/previews.ts";
import { LINKS } from "../server.ts";
import { CHANGES } from "../site/build.ts";
import { TOOLS } from "../tools/tools.ts";
import { comparisons, jobsOf } from "./comparisons.ts";
import { bytes, distinct, lead, NONE, number, paragraphs, table } from "./format.ts";
import { describeCase, evaluateTargets } from "./targets.ts";

/** Everything that was measured, in Markdown. */
export function fullReport(results) {
  const links = Object.keys(LINKS).map((link) => publishing(results, link));
  const others = [cost, commands, hook, previews, servers, littleMemory, startUp, lock, targets];
  return paragraphs(setup(results), jobs(results), image(results), links, ...others.map((part) => part(results)));
}

export function setup({ setup, minutes, sites }) {
  const rows = Object.entries(sites).map(([name, site]) => [name, number(site.files), bytes(site.bytes)]);
  const text = `${setup}. The run took ${minutes.toFixed(1)} minutes.`;
  return table(text, ["Site", "Files", "Size"], rows) || text;
}

function jobs(results) {
  return table(
    "The whole job, in ms. A warm runner has the image, and only asks whether it has changed.",
    ["Site", "Job", "Runs", "Pulled", "Cold pull", "Warm pull", "Unzip", "Script", "Cold", "Warm"],
    distinct(results.where({ part: "job" }), "site").flatMap((site) =>
      jobsOf(results, site).map(({ title, runs, pulled, coldPull, warmPull, unzip, script, ms, warm }) => [
        ...[site, title, number(runs), bytes(pulled)],
        ...[coldPull, warmPull, unzip, script, ms, warm].map(number),
      ]),
    ),
  );
}

export function image(results) {
  const size = results.one({ part: "image" })?.amount;
  return size && `pawl's image is ${bytes(size)}, by \`podman export | gzip -6\`.`;
}

function publishing(results, link) {
  const rows = comparisons(results, { link });
  const tools = toolsIn(rows);
  return table(
    `${LINKS[link]}, in ms. The last two columns divide a peer's time by pawl's: below 1, in bold, pawl loses. A dash marks a tool that was left out.`,
    ["Site", "Change", "Runs", "Floor", ...tools.map(titleOf), "Tuned rsync ÷ pawl", "Best other ÷ pawl"],
    rows.map((row) => {
      const figures = [row.runs, row.floor, ...tools.map((tool) => row.tools[tool]?.ms)].map(number);
      return [row.site, CHANGES[row.change], ...figures, lead(row.tuned, row.pawl), lead(row.bestUsual, row.pawl)];
    }),
  );
}

const titleOf = (tool) => TOOLS[tool].title;
const toolsIn = (rows) => Object.keys(TOOLS).filter((tool) => rows.some((row) => row.tools[tool]));

function cost(results) {
  // Only the relay counts bytes, so a direct row shows only where it has no relayed twin.
  const rows = comparisons(results).filter(
    ({ site, link, change }) => link === "relay" || !results.one({ site, subject: change, link: "relay" }),
  );
  const tools = toolsIn(rows);
  const cell = (row) => (row ? `${bytes(row.sent)} / ${bytes(row.memory)}` : NONE);
  return table(
    "Bytes sent / peak memory of the client.",
    ["Site", "Change", ...tools.map(titleOf)],
    rows.map((row) => [row.site, CHANGES[row.change], ...tools.map((tool) => cell(row.tools[tool]))]),
  );
}

function commands(results) {
  const columns = distinct(results.where({ part: "commands" }), "site").flatMap((site) =>
    ["pawl", "baseline"].map((tool) => [`${site}, ${tool}`, results.where({ part: "commands", site, tool })]),
  );
  const caption =
    "Through the relay, in ms. `switch` is `publish` of a staged release; `publish` and `stage` change 1%.";
  return bySubject(caption, "Command", columns, (row) => row.ms);
}

function hook(results) {
  return table(
    "A republish through the relay to a root with a hook. pawl copies the unchanged files, and Shipit links them.",
    ["Site", "Tool", "Runs", "ms"],
    results.where({ part: "hook" }).map((row) => [row.site, titleOf(row.tool), number(row.runs), number(row.ms)]),
  );
}

function previews(results) {
  const crowd = `${number(CROWD.live)} live previews and ${number(CROWD.removed)} removed ones`;
  return table(
    `Previews, through the relay. A crowded root has ${crowd}. Tuned rsync sends into an empty directory.`,
    ["Site", "Step", "Tool", "Root", "Runs", "ms", "Sent"],
    results
      .where({ part: "previews" })
      .map(({ site, subject, tool, root = NONE, runs, ms, sent }) => [
        ...[site, subject, titleOf(tool), root],
        ...[number(runs), number(ms), bytes(sent)],
      ]),
  );
}

function servers(results) {
  return table(
    "A republish to several servers, each behind its own relay, in ms.",
    ["Site", "Tool", "Servers", "Runs", "Whole command", "First switch to last"],
    results
      .where({ part: "servers" })
      .map((row) => [row.site, titleOf(row.tool), ...[row.servers, row.runs, row.ms, row.spread].map(number)]),
  );
}

function littleMemory(results) {
  return table(
    `On a server with ${SERVER_MEMORY / 2 ** 20} MiB of memory, with no relay. Each finished, and nothing was killed.`,
    ["Site", "Step", "ms"],
    results.where({ part: "memory" }).map((row) => [row.site, CHANGES[row.subject] ?? row.subject, number(row.ms)]),
  );
}

function startUp(results) {
  const caption = "An empty Node program, `pawl --version`, and `pawl pack` of one page.";
  return bySubject(caption, "Start-up", [["ms", results.where({ part: "start-up" })]], (row) => row.ms);
}

function lock(results) {
  const columns = distinct(results.where({ part: "lock" }), "site").flatMap((site) =>
    Object.entries(JOURNALS).map(([journal, title]) => [`${site}, ${title}`, results.where({ site, journal })]),
  );
  return bySubject("The longest single hold on the lock in any run, in ms.", "Command", columns, (row) => row.longest);
}

/** One line for each subject. A column is a title and its rows. */
function bySubject(caption, corner, allColumns, figure) {
  const columns = allColumns.filter(([, rows]) => rows.length > 0);
  const all = columns.flatMap(([, rows]) => rows);
  const cells = (subject) => columns.map(([, rows]) => rows.filter((row) => row.subject === subject).map(figure)[0]);
  const lines = distinct(all, "subject").map((subject) => [subject, ...cells(subject).map(number)]);
  const runs = ["(runs)", ...columns.map(([, rows]) => number(rows[0].runs))];
  return table(caption, [corner, ...columns.map(([title]) => title)], lines.length > 0 ? [...lines, runs] : []);
}

function targets(results) {
  const evaluated = evaluateTargets(results);
  const summary = evaluated.map(({ target, cases, missed, worst }, index) => {
    if (cases.length === 0) return [`${index + 1}. ${target}`, "not measured", NONE];
    const verdict = missed.length > 0 ? `**missed** in ${missed.length} of` : "met in all";
    return [`${index + 1}. ${target}`, `${verdict} ${cases.length}`, describeCase(worst)];
  });
  const misses = evaluated.flatMap(({ missed }, index) =>
    missed.map((one) => [String(index + 1), describeCase(one), `${number((100 * one.value) / one.limit - 100)}%`]),
  );
  return paragraphs(
    table("Each target is judged on every row that it covers.", ["Target", "Rows", "Worst row"], summary),
    table("The misses:", ["Target", "Row", "Over by"], misses),
  );
}
