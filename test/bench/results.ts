import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, machine, totalmem } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { REPOSITORY, RESULTS } from "./paths.ts";

/** Starts a file of results, which is saved again after each sample. */
export async function startResults({ baseline }) {
  const started = new Date();
  const file = join(RESULTS, `${started.toISOString().slice(0, 19).replaceAll(":", "")}.json`);
  const results = { setup: await describeSetup(baseline), minutes: 0, sites: {}, rows: {} };
  const save = () => writeFileSync(file, JSON.stringify({ ...results, minutes: (Date.now() - started) / 60_000 }));
  mkdirSync(RESULTS, { recursive: true });
  save();
  return {
    file,
    describeSite(name, { files, bytes }) {
      results.sites[name] = { files, bytes };
    },
    /** Runs a step of the benchmark, and says how long it took. */
    async step(name, action) {
      const start = Date.now();
      const result = await action();
      console.error(`Finished ${name} in ${Math.round((Date.now() - start) / 1000)} s`);
      return result;
    },
    record(row, { stdout, ...sample }) {
      const key = Object.values(row).join(" ");
      results.rows[key] ??= { ...row, samples: [] };
      results.rows[key].samples.push(sample);
      save();
      if (sample.ms) console.error(`${key}: ${Math.round(sample.ms)} ms`);
    },
  };
}

/** Merges saved results. A later file's rows replace an earlier one's. */
export function loadResults(files) {
  const saved = files.map((file) => JSON.parse(readFileSync(file, "utf8")));
  const merge = (field) => Object.assign({}, ...saved.map((results) => results[field]));
  const minutes = saved.reduce((sum, results) => sum + results.minutes, 0);
  return summarise({ setup: saved.at(-1).setup, minutes, sites: merge("sites"), rows: Object.values(merge("rows")) });
}

/** Gives each row its figures, and ways to look rows up by their fields. */
export function summarise({ rows, ...rest }) {
  const summaries = rows.map(({ samples, ...row }) => {
    const all = (field) => samples.map((sample) => sample[field]);
    const medians = Object.fromEntries(Object.keys(samples[0]).map((field) => [field, median(all(field))]));
    const peaks = { longest: Math.max(...all("ms")), memory: Math.max(...all("memory")) };
    return { ...row, ...medians, ...peaks, runs: samples.length };
  });
  const where = (fields) => summaries.filter((row) => Object.keys(fields).every((key) => row[key] === fields[key]));
  return { ...rest, where, one: (fields) => where(fields)[0] };
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

async function describeSetup(baseline) {
  const version = async (name, ...command) => {
    const { all } = await execa(command[0], command.slice(1), { all: true });
    return `${name} ${all.match(/\d+(\.\d+)+/)[0]}`;
  };
  const { stdout: disk } = await execa`findmnt --noheadings --output FSTYPE --target /var/tmp`;
  const { stdout: commit } = await execa({ cwd: REPOSITORY, reject: false })`git describe --always --dirty`;
  const hardware = `${availableParallelism()} ${machine()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB and ${disk}`;
  const versions = await Promise.all([
    version("Node", process.execPath, "--version"),
    version("OpenSSH", "ssh", "-V"),
    version("rsync", "rsync", "--version"),
    version("Capistrano", "cap", "--version"),
    ...(baseline ? [version("the baseline pawl", process.execPath, baseline, "--version")] : []),
  ]);
  return `Commit ${commit}, on ${hardware}, with ${versions.join(", ")}`;
}
