// What the operations of bash/inspect.sh say of a server.
import { basename, dirname } from "node:path/posix";
import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";
import type { Binding } from "../protocol/request.ts";
import type { RawFacts } from "./admin.ts";
import { parseSettings } from "./openssh.ts";

export interface Account {
  uid: number;
  shell: string;
  /** The user's own group comes first. */
  groups: string[];
  isLocked: boolean;
}

export interface System {
  programs: string[];
  /** Undefined while the user does not exist. */
  account: Account | undefined;
  /** The user's home, or the one that it will get. */
  home: string;
  webGroup: string | undefined;
  /** As they apply to the user. Empty without OpenSSH's sshd. */
  sshd: Map<string, string>;
  hostKeys: string;
}

export interface Inode {
  isDirectory: boolean;
  mode: number;
  owner: string;
  group: string;
  path: string;
}

export interface Place {
  /** A link on the way to the root that a user other than root could have made. */
  link: string | undefined;
  parents: Inode[];
  root: Inode | undefined;
  isEmpty: boolean;
  hasCurrent: boolean;
  isInitialised: boolean;
  /** What is at the path of this root's script. */
  script: string | undefined;
  /** The public keys that setup has made for this root, in a file that only root can write. */
  recordedKeys: string[];
}

export interface OwnedRoot {
  path: string;
  holdsPreviews: boolean;
}

export function parseSystem(facts: RawFacts, user: string): System {
  const [, , uid, , , home, shell = ""] = facts.account?.trim().split(":") ?? [];
  const account = { uid: Number(uid), shell, groups: words(facts.groups), isLocked: Boolean(facts.lock) };
  const homes = /^HOME=(.+)$/m.exec(facts.defaults ?? "")?.[1] ?? "/home";
  const webGroups = [...words(facts.nginx_group), ...(facts.web_groups?.match(/^[^:]+/gm) ?? [])];
  return {
    programs: words(facts.programs).map((path: string): string => basename(path)),
    account: uid === undefined ? undefined : account,
    home: home ?? `${homes}/${user}`,
    // These are shared with programs that have nothing to do with the site.
    webGroup: webGroups.find((group: string): boolean => !["root", "nobody", "nogroup"].includes(group)),
    sshd: parseSettings(facts.sshd ?? ""),
    hostKeys: facts.host_keys ?? "",
  };
}

export function parsePlace(facts: RawFacts): Place {
  return {
    link: facts.link,
    parents: parseInodes(facts.parents),
    root: parseInodes(facts.root)[0],
    isEmpty: !facts.first_entry,
    hasCurrent: Boolean(facts.has_current),
    isInitialised: Boolean(facts.has_binding),
    script: facts.script,
    recordedKeys: facts.recorded_keys?.match(/.+/g) ?? [],
  };
}

export function parseBinding({ binding = "" }: RawFacts): Binding {
  const [project, stream] = binding
    .split("\n")
    .map((line): string | undefined => z.string().safeParse(parseJson(line)).data);
  return { project, stream };
}

/** From the files in the user's .pawl directories. */
export function parseRoots({ roots = "" }: RawFacts): OwnedRoot[] {
  const rootsWith = (name: string): string[] =>
    roots
      .split("\0")
      .filter((file: string): boolean => basename(file) === name)
      .map((file: string): string => dirname(dirname(file)));
  const ofPreviews = rootsWith("previews");
  return rootsWith("binding")
    .filter((path: string): boolean => !ofPreviews.some((top: string): boolean => path.startsWith(`${top}/`)))
    .map((path: string): OwnedRoot => ({ path, holdsPreviews: ofPreviews.includes(path) }));
}

function parseInodes(text: string = ""): Inode[] {
  return Array.from(
    text.matchAll(/^(\w) (\d+) (\S+) (\S+) (.+)$/gm),
    ([, type, mode = "", owner = "", group = "", path = ""]) => ({
      isDirectory: type === "d",
      mode: Number.parseInt(mode, 8),
      owner,
      group,
      path,
    }),
  );
}

export function words(text: string = ""): string[] {
  return text.match(/\S+/g) ?? [];
}
