import { JOBS } from "../parts/job.ts";
import { CHANGES } from "../site/build.ts";
import { TOOLS } from "../tools/tools.ts";

const USUAL_PEERS = ["script", "capistrano", "shipit"];

/** The publish part, with one entry for each site, change and link, which holds every tool's row. */
export function comparisons(results, fields = {}) {
  const floors = results.where({ part: "publish", tool: "floor", ...fields });
  return floors.map((floor) => {
    const { part, site, link, subject } = floor;
    const rows = Object.keys(TOOLS).map((tool) => [tool, results.one({ part, site, link, subject, tool })]);
    const tools = Object.fromEntries(rows);
    const usual = USUAL_PEERS.flatMap((tool) => tools[tool]?.ms ?? []);
    return {
      site,
      link,
      change: subject,
      name: `${site}, ${CHANGES[subject].toLowerCase()}, ${link}`,
      runs: tools.pawl?.runs,
      tools,
      floor: floor.ms,
      pawl: tools.pawl?.ms,
      tuned: tools["tuned-rsync"]?.ms,
      bestUsual: usual.length > 0 ? Math.min(...usual) : undefined,
    };
  });
}

/** The whole jobs on one site, each with its title. */
export function jobsOf(results, site) {
  return Object.entries(JOBS).flatMap(([tool, title]) =>
    results.where({ part: "job", site, tool }).map((row) => ({ ...row, title })),
  );
}
