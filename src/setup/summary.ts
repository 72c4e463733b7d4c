import { lines, plural } from "../base/text.ts";
import { splitProjectUrl } from "../gitlab/project.ts";
import { describeRow, type Finding } from "../report/doctor.ts";
import type { Result } from "../report/result.ts";
import type { Context } from "./context.ts";
import { includeFor, rootNotes } from "./instructions.ts";
import { describePassword, type Password } from "./serve/password.ts";
import type { Plan } from "./serve/plan.ts";
import type { PrintedBlock } from "./serve/printed.ts";

/**
 * What to paste goes to stdout, each part under a comment that says where. `findings` has a list for each plan's
 * machine.
 */
export function summarise(
  plans: Plan[],
  findings: Finding[][],
  password: Password | undefined,
  context: Context,
): Result {
  const { options, record } = context;
  const { changes, left, isDryRun } = record;
  const machines = plans.map(({ machine }: Plan) => machine);
  const include = includeFor(machines, topGroupOf(context), { ...options, webRoot: plans[0]?.block.webRoot });
  const printed = plans.flatMap(({ machine: { target, address }, printed: block }: Plan) =>
    block ? [{ ...block, target, host: address.name }] : [],
  );
  const blocks = printed.map(({ target, server, text }) => ({ target, server, text }));
  const notes = [
    ...new Set([
      ...printed.flatMap((block) => block.notes),
      ...machines.flatMap((machine) => rootNotes(machine, options)),
    ]),
  ];
  const problem = findings.flat().find(({ status }): boolean => status === "problem");
  const aboutPassword = password && describePassword(password, record);
  const message = lines(
    headline(context),
    ...findings.map((own, index): string => describeFindings(own, machines[index]?.address.name ?? "")),
    left.length > 0 && lines("Left for you:", ...left.map(bullet)),
    notes.length > 0 && lines("The web server:", ...notes.map(bullet)),
    aboutPassword?.message,
    machines.length > 1 && "If the list of servers may change, move it from the include to the variable PAWL_TARGET.",
  );
  return {
    outcome: problem?.outcome ?? record.outcome,
    message,
    secret: aboutPassword?.secret,
    dry_run: isDryRun || undefined,
    listing: `\n${[...describeBlocks(printed), `# Add this to .gitlab-ci.yml:\n${include}`].join("\n")}\n`,
    extra: { steps: changes, left, findings: findings.flat(), include, blocks },
  };
}

function topGroupOf({ view, options: { gitlab } }: Context): string | undefined {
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

function describeBlocks(blocks: (PrintedBlock & { host: string })[]): string[] {
  const described = blocks.map(({ server, text, where }): string => {
    const hosts = blocks.filter((other): boolean => other.text === text && other.where === where);
    return `# On ${hosts.map(({ host }): string => host).join(", ")}, put this ${where}, and reload ${server}:\n${text}`;
  });
  return [...new Set(described)];
}

function bullet(text: string): string {
  return `  - ${text.replaceAll("\n", "\n    ")}`;
}
