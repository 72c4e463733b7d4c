import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installPackages } from "../../scripts/debian.ts";
import { startRunner } from "./job/runner.ts";
import { parseOptions, planFor } from "./options.ts";
import { SITE_PARTS } from "./parts/parts.ts";
import { timeStartUp } from "./parts/start-up.ts";
import { readPage, writePage } from "./report/page.ts";
import { fullReport } from "./report/tables.ts";
import { loadResults, startResults } from "./results.ts";
import { remove } from "./root.ts";
import { startServer } from "./server.ts";
import { openBuild } from "./site/build.ts";
import { SITES } from "./site/sites.ts";
import { buildPawl } from "./tools/pawl.ts";
import { installShipit } from "./tools/shipit.ts";

const PACKAGES = ["capistrano", "git", "inotify-tools", "openssh-server", "rsync", "time", "zstd"];
const CONTAINER_PACKAGES = [
  "apache2-utils",
  "docker-registry",
  "mmdebstrap",
  "podman",
  "runc",
  "skopeo",
  "unzip",
  "zip",
];

const options = parseOptions();
const page = options.write && readPage();
const results = loadResults(options.from ?? [await runBenchmark().catch(stop)]);
console.log(fullReport(results));
if (process.exitCode) console.error("\nA part failed, as the log above says. No page was written.");
if (page && !process.exitCode) writePage(page, results);

async function runBenchmark() {
  const plans = options.sites.map((site) => planFor(site, options)).filter(({ parts }) => parts.length > 0);
  const planned = (part) => plans.some(({ parts }) => parts.includes(part));
  await installPackages([...PACKAGES, ...(planned("job") || planned("memory") ? CONTAINER_PACKAGES : [])]);
  // /tmp may be in memory, where syncing is free.
  const work = mkdtempSync("/var/tmp/pawl-bench-");
  process.on("SIGINT", () => process.exit(130)).on("exit", () => rmSync(work, { recursive: true, force: true }));
  const log = await startResults(options);
  const programs = { pawl: await buildPawl(work), baseline: options.baseline, shipit: await installShipit() };
  const server = await startServer();
  let runner = null;
  try {
    const bench = { work, programs, links: server.links, record: log.record };
    if (options.parts.includes("start-up")) await log.step("start-up", () => timeStartUp(bench, options.runs ?? 21));
    if (planned("job")) runner = await log.step("images", () => startRunner(bench));
    for (const plan of plans) await runSite({ ...bench, runner, plan }, log);
  } finally {
    await runner?.stop();
    await server.stop();
    console.error(`Saved as ${log.file}\n`);
  }
  return log.file;
}

async function runSite(shared, log) {
  const { site, parts } = shared.plan;
  const dir = join(shared.work, site);
  mkdirSync(dir);
  const build = openBuild(join(dir, "build"), await SITES[site].make(join(dir, "build")));
  log.describeSite(site, build);
  for (const part of parts) {
    const record = (row, figures) => log.record({ site, part, ...row }, figures);
    await log.step(`${site} ${part}`, () => SITE_PARTS[part].run({ ...shared, dir, build, record })).catch(carryOn);
  }
  await remove(dir);
}

/** The other parts still run, so that only this one need be run again, and merged in by `--from`. */
function carryOn(error) {
  // A failed command's message has its output. Node would print that four times over.
  console.error(error.stack);
  process.exitCode = 1;
}

function stop(error) {
  carryOn(error);
  process.exit();
}
