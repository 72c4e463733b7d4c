// The steps on GitLab. One that is denied is left to the user, and the others are still taken.
import { lines } from "../base/text.ts";
import { decodeText } from "../base/user-file.ts";
import type { Project, Variable } from "../gitlab/project.ts";
import { type Denial, denialOf, type GitlabView } from "./gitlab-view.ts";
import { hasHostLine, hostLines, mergeHostLines } from "./host-keys.ts";
import { type Key, maskable, readKey } from "./key.ts";
import { type SetupOptions, scopeOf } from "./options.ts";
import type { SetupRecord } from "./record.ts";
import type { SavedFiles } from "./saved-files.ts";
import { confirm, hasTerminal } from "./terminal.ts";
import { describeVariable, description, isOwn, type Name, names, type Stock } from "./variables.ts";

export interface Storing {
  options: SetupOptions;
  view: GitlabView;
  key: Key;
  /** The lines that the known hosts must have. */
  needed: string[];
  saved: SavedFiles;
  record: SetupRecord;
}

type Values = Partial<Record<Name, string>>;

const setting: string = '"Prevent outdated deployment jobs"';

/** The value for PAWL_KNOWN_HOSTS: what is there, with the lines that it lacks. */
export function knownHostsValue({ view, needed, saved }: Storing): string {
  const variable = view.stock?.PAWL_KNOWN_HOSTS.exact;
  const old = hostLines(decodeText(variable?.value ?? saved.read("PAWL_KNOWN_HOSTS") ?? ""));
  const added = needed.filter((line: string): boolean => !hasHostLine(old, line));
  const merged = variable && !isOwn(variable) ? [...old, ...added] : mergeHostLines(old, needed);
  return maskable(`${merged.join("\n")}\n`);
}

export async function storeVariables(storing: Storing): Promise<void> {
  const { view, key, saved, record } = storing;
  const { project, stock } = view;
  const values: Values = { PAWL_SSH_KEY: key.value, PAWL_KNOWN_HOSTS: knownHostsValue(storing) };
  const obstacle = stock ? await findObstacle(stock, storing) : view.denial;
  if (!project || !stock || obstacle) return leaveVariables(names, values, obstacle, storing);
  const denials = new Map<Name, Denial>();
  for (const name of names) {
    await storeVariable(project, name, values[name] ?? "", storing).catch((error) =>
      denials.set(name, denialOf(error)),
    );
  }
  if (denials.size > 0) await leaveVariables([...denials.keys()], values, [...denials.values()][0], storing);
  else if (!record.isDryRun && [key.value, undefined].includes(saved.read("PAWL_SSH_KEY"))) saved.remove();
}

async function storeVariable(project: Project, name: Name, value: string, storing: Storing): Promise<void> {
  const { options, view, needed, record } = storing;
  const [old, scope] = [view.stock?.[name].exact, scopeOf(options)];
  if (!old) {
    await createVariable(project, name, value, storing);
  } else if (name === "PAWL_KNOWN_HOSTS" && !hasAll(old, needed)) {
    await record.change("GitLab", `Add host keys to ${name} in scope ${scope}.`, () => project.setValue(old, value));
  }
}

export async function createVariable(
  project: Project,
  name: Name,
  value: string,
  { options, record }: Pick<Storing, "options" | "record">,
): Promise<void> {
  const variable = { key: name, value, environment_scope: scopeOf(options), protected: !options.previews, description };
  await record.change("GitLab", `Store ${name}: ${attributes(options)}.`, () => project.createVariable(variable));
}

/** The two variables only work together, so neither is stored if one cannot be. */
async function findObstacle(stock: Stock, { options, key, needed, record }: Storing): Promise<Denial | undefined> {
  const [storedKey, storedHosts] = [stock.PAWL_SSH_KEY.exact, stock.PAWL_KNOWN_HOSTS.exact];
  const isSameKey = key.value ? (await readKey(storedKey?.value))?.publicKey === key.publicKey : Boolean(storedKey);
  const mayAddHosts = storedHosts?.value !== null && (isOwn(storedHosts) || isSameKey);
  const foreign = [!isSameKey && storedKey, storedHosts && !mayAddHosts && !hasAll(storedHosts, needed) && storedHosts];
  const inTheWay = foreign.filter((variable): variable is Variable => Boolean(variable));
  if (inTheWay.length > 0) {
    const why = `GitLab has ${inTheWay.map(describeVariable).join(" and ")}, which setup did not make and does not replace. For another site, give another --stream. To replace it, delete it and run setup again.`;
    return { outcome: "refused", why };
  }
  const shadowed = names.flatMap((name: Name): Variable[] => (stock[name].exact ? [] : stock[name].wider));
  if (shadowed.length === 0) return undefined;
  const effect = `Jobs in ${scopeOf(options)} now get ${shadowed.map(describeVariable).join(" and ")}. New variables in their own scope would shadow that.`;
  if (hasTerminal() && !record.isDryRun && (await confirm(`${effect}\nStore them?`))) return undefined;
  const why = `${effect} Run setup in a terminal and agree, or narrow the old scope and run it again.`;
  return { outcome: record.isDryRun ? "done" : "refused", why };
}

function hasAll({ value }: Variable, needed: readonly string[]): boolean {
  const present = hostLines(decodeText(value ?? ""));
  return needed.every((line: string): boolean => hasHostLine(present, line));
}

async function leaveVariables(
  left: readonly Name[],
  values: Values,
  denial: Denial | undefined,
  { options, saved, record }: Storing,
): Promise<void> {
  const rows: string[] = [];
  for (const name of left) {
    const value = values[name];
    if (value && saved.read(name) !== value) await saveValue(name, value, saved, record);
    rows.push(value ? `  ${name}: the text of ${saved.pathOf(name)}` : `  ${name}: as you stored it before`);
  }
  const step = `Under Settings > CI/CD > Variables, the project needs these, ${attributes(options)}. Delete the files once it has them.`;
  record.leave(lines(denial?.why, step, ...rows), denial?.outcome);
}

export function saveValue(name: Name, value: string, saved: SavedFiles, record: SetupRecord): Promise<void> {
  const what = `Keep ${name} in ${saved.directory}, until GitLab has it.`;
  return record.change("This machine", what, (): void => saved.write(name, value));
}

export function attributes(options: SetupOptions): string {
  return `masked, ${options.previews ? "not protected" : "protected"}, in scope ${scopeOf(options)}`;
}

export async function allowOutdatedDeployments({ options, view: { project }, record }: Storing): Promise<void> {
  if (project?.facts.ci_forward_deployment_enabled === false) return;
  const reach = "That covers the project's other deploy jobs too.";
  const step = `Turn off ${setting}, under Settings > CI/CD > General pipelines. ${reach}`;
  if (!project || !options.token) return record.leave(step);
  try {
    await record.change("GitLab", `Turn off ${setting}. ${reach}`, () => project.allowOutdatedDeployments());
  } catch (error) {
    const { why, outcome } = denialOf(error);
    record.leave(lines(why, step), outcome);
  }
}
