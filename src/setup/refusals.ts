// What stops setup before it changes anything.
import { invalid, OutcomeError } from "../base/outcome.ts";
import { lines, quote } from "../base/text.ts";
import { installedKeys, isForThisRoot, lineOfKey, rootsWithKeys } from "./authorized-keys.ts";
import { type Context, projectOf } from "./context.ts";
import type { Machine } from "./machine.ts";
import { type SetupOptions, scopeOf } from "./options.ts";

export function requireFit(machine: Machine, publicKey: string, context: Context): void {
  const { options } = context;
  const objection =
    objectToUser(machine) ??
    objectToRoot(machine) ??
    objectToMixing(machine, options.previews) ??
    objectToBinding(machine, context) ??
    objectToScript(machine) ??
    objectToKey(machine, publicKey, options);
  if (objection) throw new OutcomeError("refused", `${machine.address.name}: ${objection}`);
}

/** The previews' component has no init job. */
export function requireProjectForPreviews(context: Context): void {
  if (!context.options.previews || projectOf(context)) return;
  throw invalid(
    lines(
      "--previews needs the project.",
      context.view.denial?.why,
      "Give --gitlab with GITLAB_TOKEN, or --project GITLAB_HOST/PROJECT_ID.",
    ),
  );
}

function objectToUser({ user, account, programs }: Machine): string | undefined {
  const missing = ["runuser", "useradd"].find((name: string): boolean => !programs.includes(name));
  if (missing) return `The server has no ${missing}.\nInstall util-linux and the shadow tools, or set it up by hand.`;
  if (account?.uid === 0) return `${user} is another name for root.\nName an ordinary user in the target.`;
  if (account && /\/(nologin|false)$/.test(account.shell)) {
    return `${user} has the shell ${quote(account.shell)}, so no key can run pawl's script.\nName another user in the target: setup makes it.`;
  }
  return undefined;
}

function objectToRoot({ user, root, place }: Machine): string | undefined {
  if (place.link) {
    return `${quote(place.link)} is a link that a user other than root could have made, so setup does not follow it.\nIf you trust it, give the target the path that it leads to.`;
  }
  const file = [place.root, ...place.parents].find((inode): boolean => inode?.isDirectory === false);
  if (file) return `${quote(file.path)} is not a directory.\nGive the target another path.`;
  const owner = place.root?.owner ?? user;
  if (owner === user || (owner === "root" && place.isEmpty)) return undefined;
  const asOwner = owner === "root" ? "" : `If ${owner} deploys there now, name that user in the target. `;
  return `${quote(root)} belongs to ${owner}${place.isEmpty ? "" : " and holds files"}, and setup takes nothing from its owner.\n${asOwner}To start from a site that is there, give the target a new directory, and name the old one in --adopt.`;
}

/** Any developer can use the previews' key, so their user must reach nothing of a site's. */
function objectToMixing(machine: Machine, previews: boolean): string | undefined {
  const { user, account, webGroup, root, place } = machine;
  const roots = [...machine.ownedRoots, ...rootsWithKeys(machine)];
  if (place.hasCurrent) roots.push({ path: root, holdsPreviews: false });
  const other = roots.find(({ holdsPreviews }): boolean => holdsPreviews !== previews);
  const cure = `Give the target a user${other?.path === root ? " and a directory" : ""} of its own: setup makes it.`;
  if (other) {
    return `${user} owns ${quote(other.path)}, a root of ${previews ? "a site" : "previews"}. Any developer can use the previews' key, so they share no user with a site.\n${cure}`;
  }
  if (previews && webGroup && account?.groups.includes(webGroup)) {
    return `${user} is in the web server's group, ${webGroup}, which can write to the sites' uploads.\n${cure}`;
  }
  return undefined;
}

function objectToBinding({ root, binding: { project, stream } }: Machine, context: Context): string | undefined {
  const wanted = { project: projectOf(context) ?? project, stream: scopeOf(context.options) };
  if (!project || !stream || (project === wanted.project && stream === wanted.stream)) return undefined;
  return `${quote(root)} belongs to project ${quote(project)}, stream ${quote(stream)}.\nFor that site, give the same --stream and project; for another, another directory. After a real move, use pawl reset.`;
}

function objectToScript(machine: Machine): string | undefined {
  const { script } = machine.place;
  if (script === undefined || script.includes("This key only runs pawl") || installedKeys(machine).length > 0) {
    return undefined;
  }
  return `${machine.scriptPath} is not pawl's script, and setup replaces no file that it did not make.\nMove it away.`;
}

function objectToKey(machine: Machine, publicKey: string, options: SetupOptions): string | undefined {
  const line = lineOfKey(machine, publicKey);
  if (line === undefined || isForThisRoot(machine, line)) return undefined;
  return `The key for ${scopeOf(options)} is in ${machine.user}'s authorized_keys already, but not for ${quote(machine.root)}.\nFor another site, give another ${options.previews ? "user" : "--stream"}. To move this one, delete that line first.`;
}
