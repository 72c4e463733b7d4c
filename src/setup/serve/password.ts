// The previews' password. Jobs get it in PAWL_CHECK_AUTH, and the web server gets its hash.
import { randomBytes } from "node:crypto";
import { compareSync, hashSync } from "bcryptjs";
import { invalid } from "../../base/outcome.ts";
import { lines } from "../../base/text.ts";
import type { Result } from "../../report/result.ts";
import { passwordFileOf } from "../../web/nginx.ts";
import type { Context } from "../context.ts";
import { denialOf } from "../gitlab-view.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import type { SavedFiles } from "../saved-files.ts";
import { attributes, createVariable, saveValue } from "../store.ts";
import { isOwn } from "../variables.ts";

export interface Password {
  /** USER:PASSWORD. Undefined if only the server's hash of it is left. */
  value: string | undefined;
  /** For an htpasswd file. */
  line: string;
  isNew: boolean;
}

const name = "PAWL_CHECK_AUTH";

// The web server pays this on every request, and a made password is too long to guess.
const bcryptCost: number = 4;

/** The one that is given, stored or in use, or else a new one. */
export function choosePassword({ web, root }: Machine, saved: SavedFiles, { options, view }: Context): Password {
  const inUse = linesOf(web.files.get(passwordFileOf(root)));
  const known = options.checkAuth ?? view.stock?.[name].exact?.value?.trim() ?? saved.read(name);
  const isLost = view.stock && !view.stock[name].exact;
  if (known === undefined && inUse[0] && !isLost) return { value: undefined, line: inUse[0], isNew: false };
  if (known === undefined && options.dryRun) return { value: "review:PASSWORD", line: "review:HASH", isNew: true };
  const value = known ?? `review:${randomBytes(15).toString("base64url")}`;
  const [, user, secret = ""] = /^(\w[\w.@-]*):(.+)$/.exec(value) ?? [];
  if (!user)
    throw invalid(
      `${name} must be USER:PASSWORD, with letters, digits and . _ @ - in the user's name.\nChange it, or delete it.`,
    );
  const isForValue = (line: string): boolean =>
    line.startsWith(`${user}:$2`) && compareSync(secret, line.slice(user.length + 1));
  return {
    value,
    line: inUse.find(isForValue) ?? `${user}:${hashSync(secret, bcryptCost)}`,
    isNew: known === undefined,
  };
}

/** The first line is setup's. Those that the owner has added stay. */
export async function installPassword(machine: Machine, line: string, record: SetupRecord): Promise<void> {
  const { admin, root, web, webGroup } = machine;
  const file = passwordFileOf(root);
  const present = linesOf(web.files.get(file));
  if (present.includes(line)) return;
  const others = present.slice(1).filter((other: string): boolean => other.split(":")[0] !== line.split(":")[0]);
  await record.change(machine.address.name, `Put the hash of the previews' password into ${file}.`, () =>
    admin.run("install_file", file, webGroup ? "640" : "644", `${[line, ...others].join("\n")}\n`, webGroup ?? ""),
  );
}

/** Until GitLab has it, the next run finds it on this machine. */
export async function keepPassword({ value, isNew }: Password, saved: SavedFiles, record: SetupRecord): Promise<void> {
  const isReplaced = ![undefined, value].includes(saved.read(name));
  if (value && (isNew || isReplaced)) await saveValue(name, value, saved, record);
}

export async function storePassword({ value }: Password, saved: SavedFiles, context: Context): Promise<void> {
  const { options, view, record } = context;
  const { project, stock } = view;
  const old = stock?.[name].exact;
  if (value === undefined) return;
  const source =
    saved.read(name) === value || record.isDryRun ? `the text of ${saved.pathOf(name)}` : "what you gave setup";
  const step = `Under Settings > CI/CD > Variables, the project needs ${name}, ${attributes(options)}: ${source}`;
  try {
    if (old?.value?.trim() !== value) {
      if (!project || !stock || (old && !isOwn(old))) return record.leave(step);
      if (old) await record.change("GitLab", `Change ${name}.`, () => project.setValue(old, value));
      else await createVariable(project, name, value, context);
    }
    if (!record.isDryRun) saved.forget(name);
  } catch (error) {
    const { why, outcome } = denialOf(error);
    record.leave(lines(why, step), outcome);
  }
}

/** A new password is shown once, and apart from what a log may keep. */
export function describePassword(
  { value, isNew }: Password,
  { isDryRun }: SetupRecord,
): Pick<Result, "message" | "secret"> {
  return {
    message: `Previews ask for the user and password in ${name}.`,
    secret: isNew && !isDryRun ? `Setup shows the previews' user and password only now: ${value}` : undefined,
  };
}

function linesOf(text: string = ""): string[] {
  return text.split(/\r?\n/).filter(Boolean);
}
