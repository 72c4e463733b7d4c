import { lines, plural } from "../base/text.ts";
import { splitProjectUrl } from "../gitlab/project.ts";
import { describeRow, type Finding } from "../report/doctor.ts";
import type { Result } from "../report/result.ts";
import type { Context } from "./context.ts";
import { includeFor, webBlockFor, webNotes } from "./instructions.ts";
import type { Machine } from "./machine.ts";

const blockFiles = { nginx: "a file in /etc/nginx/conf.d/", caddy: "/etc/caddy/Caddyfile" } as const;

/** What to paste goes to stdout, each part under a comment that says where. `findings` has a list for each machine. */
export function summarise(machines: Machine[], findings: Finding[][], context: Context): Result {
  const { wishes, record } = context;
  const { changes, left, isDryRun } = record;
  const include = includeFor(machines, topGroupOf(context), wishes);
  const blocks = machines.map((machine: Machine) => ({ target: machine.target, ...webBlockFor(machine, wishes) }));
  const notes = [...new Set(machines.flatMap((machine: Machine): string[] => webNotes(machine, wishes)))];
  const problem = findings.flat().find(({ status }): boolean => status === "problem");
  const message = lines(
    headline(context),
    ...findings.map((own, index): string => describeFindings(own, machines[index]?.address.name ?? "")),
    left.length > 0 && lines("Left for you:", ...left.map(bullet)),
    notes.length > 0 && lines("The web server:", ...notes.map(bullet)),
    machines.length > 1 && "If the list of servers may change, move it from the include to the variable PAWL_TARGET.",
  );
  return {
    outcome: problem?.outcome ?? record.outcome,
    message,
    dry_run: isDryRun || undefined,
    listing: `\n${[...describeBlocks(machines, blocks), `# Add this to .gitlab-ci.yml:\n${include}`].join("\n")}\n`,
    extra: { steps: changes, left, findings: findings.flat(), include, blocks },
  };
}

function topGroupOf({ view, wishes: { gitlab } }: Context): string | undefined {
  return view.project?.facts.path_with_namespace.split("/")[0] ?? (gitlab && splitProjectUrl(gitlab).names[0]);
}

function headline({ record: { changes, left, isDryRun } }: Context): string {
  if (isDryRun) return `Dry run: setup would make ${plural(changes.length, "change")}, and made none.`;
  if (changes.length > 0) return `Setup made ${plural(changes.length, "change")}.`;
  return left.length > 0 ? "Setup changed nothing." : "Setup changed nothing: all is up to date.";
}

function describeFindings(findings: Finding[], host: string): string {
  if (findings.length === 0) return "";
  return lines(`doctor, as a job on ${host}:`, ...findings.map(describeRow));
}

function describeBlocks(machines: Machine[], blocks: ReturnType<typeof webBlockFor>[]): string[] {
  const described = blocks.map(({ server, text }): string => {
    const hosts = machines.filter((_machine, index): boolean => blocks[index]?.text === text);
    const where = hosts.map(({ address }): string => address.name).join(", ");
    return `# On ${where}, put this in ${blockFiles[server]} and reload ${server}:\n${text}`;
  });
  return [...new Set(described)];
}

function bullet(text: string): string {
  return `  - ${text.replaceAll("\n", "\n    ")}`;
}
