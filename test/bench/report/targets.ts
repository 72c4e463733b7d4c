import { JOURNALS } from "../parts/lock.ts";
import { SERVERS } from "../parts/servers.ts";
import { comparisons } from "./comparisons.ts";
import { bytes, number } from "./format.ts";

/** How much more still counts as about the same. */
const ABOUT = 1.2;

/** Each target's cases: a measured `value` that may not exceed its `limit`. Cases that were not measured drop out. */
export function evaluateTargets(results) {
  return Object.entries(TARGETS).map(([target, casesOf]) => {
    const cases = casesOf(results).filter(({ value, limit }) => Number.isFinite(value) && Number.isFinite(limit));
    const [worst] = cases.toSorted((a, b) => b.value / b.limit - a.value / a.limit);
    return { target, cases, worst, missed: cases.filter(({ value, limit }) => value > limit) };
  });
}

export function describeCase({ name, value, limit, unit }) {
  const show = (amount) => (unit === "bytes" ? bytes(amount) : `${number(amount)} ms`);
  return `${name}: ${show(value)} against ${show(limit)}`;
}

/** Holds pawl's time in each of the publish part's rows that `fields` selects to `limitOf(row)`. */
const publishing = (fields, limitOf) => (results) =>
  comparisons(results, fields).map((row) => ({ name: row.name, value: row.pawl, limit: limitOf(row) }));

const republishing = (limitOf) => publishing({ link: "relay" }, (row) => (row.change === "first" ? NaN : limitOf(row)));

/** Holds the time of each row that `fields` selects to `limitOf(ms)`, where `ms` finds another of its site and part. */
const timing = (fields, limitOf) => (results) =>
  results.where(fields).map(({ site, part, subject, ms }) => {
    const limit = limitOf((other) => results.one({ site, part, subject, ...other })?.ms);
    return { name: [site, subject].filter(Boolean).join(", "), value: ms, limit };
  });

const TARGETS = {
  "With `prestage`, the click takes half the time of the usual job, on a cold runner": timing(
    { part: "job", tool: "prestage" },
    (ms) => ms({ tool: "script" }) / 2,
  ),

  "The image is under 42 MB": (results) => [
    { name: "the image", value: results.one({ part: "image" })?.amount, limit: 42e6, unit: "bytes" },
  ],

  "Through the relay, republishing takes half the time of the best of the usual script, Capistrano and Shipit":
    republishing((row) => row.bestUsual / 2),

  "Through the relay, republishing takes half of tuned rsync's time above the floor": republishing(
    (row) => (row.floor + row.tuned) / 2,
  ),

  "Through the relay, a first publish is never slower than tuned rsync": publishing(
    { link: "relay", subject: "first" },
    (row) => row.tuned,
  ),

  "With no relay, pawl is never slower than Shipit": publishing({ link: "direct" }, (row) => row.tools.shipit?.ms),

  "pawl is never slower than the baseline": publishing({}, (row) => row.tools.baseline?.ms),

  "When nothing changed, under 20 kB are sent": (results) =>
    comparisons(results, { site: "small", link: "relay", subject: "nothing" }).map(({ name, tools }) => ({
      name,
      value: tools.pawl?.sent,
      limit: 20e3,
      unit: "bytes",
    })),

  "A new preview takes half the time of tuned rsync into an empty directory": timing(
    { part: "previews", subject: "new", root: "alone" },
    (ms) => ms({ tool: "tuned-rsync" }) / 2,
  ),

  "A new preview sends at most a fifth more than a republish": (results) =>
    results.where({ part: "previews", subject: "new", tool: "pawl" }).map(({ site, part, root, sent }) => {
      const republish = results.one({ site, part, root, subject: "republish" });
      return { name: `${site}, ${root}`, value: sent, limit: ABOUT * republish?.sent, unit: "bytes" };
    }),

  "A crowded root slows a preview by at most a fifth": timing(
    { part: "previews", root: "crowded" },
    (ms) => ABOUT * ms({ root: "alone" }),
  ),

  "Five servers take at most 1.5x the time of one": timing(
    { part: "servers", tool: "pawl", servers: SERVERS },
    (ms) => 1.5 * ms({ servers: 1 }),
  ),

  "Five servers take half the time of Shipit or Capistrano on five": timing(
    { part: "servers", tool: "pawl", servers: SERVERS },
    (ms) => Math.min(ms({ tool: "shipit" }), ms({ tool: "capistrano" })) / 2,
  ),

  "A rollback and a staged switch take at most 1.5x the floor": (results) =>
    ["switch", "rollback"].flatMap((subject) =>
      timing({ part: "commands", tool: "pawl", subject }, (ms) => 1.5 * ms({ subject: "floor" }))(results),
    ),

  "The lock is held under 50 ms": (results) =>
    results
      .where({ part: "lock" })
      .map((row) => ({ name: `${row.site}, ${row.subject}, ${JOURNALS[row.journal]}`, value: row.longest, limit: 50 })),

  "Ten times the files take at most 12x the time": (results) =>
    comparisons(results, { site: "huge" }).map(({ name, pawl, link, change }) => {
      const [tenth] = comparisons(results, { site: "many", link, subject: change });
      return { name, value: pawl, limit: 12 * tenth?.pawl };
    }),

  "Memory stays under 300 MB": (results) =>
    ["publish", "commands"]
      .flatMap((part) => results.where({ part, tool: "pawl" }))
      .filter((row) => row.subject !== "floor")
      .map((row) => ({
        name: `${row.site}, ${row.subject}, ${row.link}`,
        value: row.memory,
        limit: 300e6,
        unit: "bytes",
      })),

  "Start-up is within 70 ms of bare Node": (results) => {
    const ms = (subject) => results.one({ part: "start-up", subject })?.ms;
    return ["version", "pack"].map((name) => ({ name, value: ms(name), limit: ms("node") + 70 }));
  },
};
