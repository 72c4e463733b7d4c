import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { JOURNALS } from "./parts/lock.ts";
import { SITE_PARTS } from "./parts/parts.ts";
import { LINKS } from "./server.ts";
import { CHANGES } from "./site/build.ts";
import { SITES } from "./site/sites.ts";
import { TOOLS } from "./tools/tools.ts";

export function parseOptions() {
  const list = (name, description, choices) =>
    new Option(`--${name} <names...>`, description).choices(choices).default(choices, "all");
  const publishing = (name, description, table) =>
    list(name, `${description}; without --parts, only publish runs`, Object.keys(table)).implies({
      parts: ["publish"],
    });
  const usualSites = Object.keys(SITES).filter((name) => !SITES[name].extra);
  const program = new Command("npm run bench --")
    .description("Times pawl beside its peers. docs/speed.md gives the method.")
    .addOption(list("parts", "what to measure", ["start-up", ...Object.keys(SITE_PARTS)]))
    .addOption(publishing("sites", "which sites", SITES).default(usualSites, usualSites.join(" ")))
    .addOption(publishing("changes", "what differs from the live release", CHANGES))
    .addOption(publishing("links", "how the server is reached", LINKS))
    .addOption(publishing("tools", "who publishes", TOOLS))
    .addOption(list("journals", "for the lock part", Object.keys(JOURNALS)))
    .addOption(new Option("--full", "every site, the largest too").implies({ sites: Object.keys(SITES) }))
    .option("--runs <count>", "repeats of each row, for every tool (default: by site and tool)", parseCount)
    .option("--baseline <bundle>", "another pawl.cjs, to time beside this checkout's", parseBundle)
    .option("--from <files...>", "report saved results and measure nothing; a later file's rows replace an earlier's")
    .option("--write", "rewrite the figures in docs/speed.md, and docs/speed.svg")
    .parse();
  const options = program.opts();
  const named = (name) => program.getOptionValueSource(name) === "cli";
  const allowed = (part) => process.getuid() === 0 || !SITE_PARTS[part]?.needsRoot;
  const skipped = options.parts.filter((part) => !allowed(part));
  if (skipped.length > 0 && !options.from) console.error(`Skipped, as they need root: ${skipped.join(", ")}`);
  const tools = options.tools.filter((tool) => tool !== "baseline" || options.baseline);
  return { ...options, parts: options.parts.filter(allowed), tools, named };
}

/** What to run on one site. A site's own limits keep a run short, and give way to what the flags name. */
export function planFor(name, options) {
  const site = SITES[name];
  const pick = (flag) => options[flag].filter((one) => options.named(flag) || (site[flag]?.includes(one) ?? true));
  const repeats = (key, flag) => {
    const usual = site.runs[key] ?? (options.named("sites") && options.named(flag) ? 1 : 0);
    return options[flag].includes(key) && usual ? (options.runs ?? usual) : 0;
  };
  const links = Object.keys(LINKS).map((link) => [link, repeats(link, "links")]);
  const publish = options.parts.includes("publish") ? Math.max(...links.map(([, runs]) => runs)) : 0;
  const parts = Object.keys(SITE_PARTS).map((part) => [part, repeats(part, "parts")]);
  const runs = { ...Object.fromEntries([...links, ...parts]), publish };
  return {
    site: name,
    parts: Object.keys(SITE_PARTS).filter((part) => runs[part] > 0),
    runs,
    tools: pick("tools"),
    changes: pick("changes"),
    journals: pick("journals"),
    /** Tools that are far behind run once, unless `--runs` says otherwise. */
    takesPart: (tool, run) => run === 0 || options.named("runs") || !tool.slow,
  };
}

function parseCount(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

function parseBundle(text) {
  const path = resolve(process.env.INIT_CWD ?? ".", text);
  if (!existsSync(path)) throw new InvalidArgumentError("There is no such file.");
  return path;
}
