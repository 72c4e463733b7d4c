// The lines that setup adds to the user's authorized_keys. It knows its own by their comment.
import { shellWord } from "../base/text.ts";
import type { OwnedRoot } from "./facts.ts";
import type { Machine } from "./machine.ts";

export const marks = { site: "pawl-setup", previews: "pawl-setup-previews", trial: "pawl-setup-trial" } as const;

// An old dropbear refuses a line that has "restrict".
const spelledOut: string = "no-port-forwarding,no-agent-forwarding,no-X11-forwarding,no-pty";

export function keyLine(machine: Machine, publicKey: string, mark: string): string {
  return `${machine.programs.includes("sshd") ? "restrict" : spelledOut},${commandOf(machine)} ${publicKey} ${mark}`;
}

/** The keys that setup has restricted to this root, the newest first. The user could forge a line, but not the record. */
export function installedKeys(machine: Machine): string[] {
  return ownLines(machine)
    .filter(({ line }): boolean => line.includes(commandOf(machine)))
    .map(({ publicKey }): string => publicKey)
    .filter((publicKey: string): boolean => machine.place.recordedKeys.includes(publicKey))
    .reverse();
}

/** sshd takes the first line that has the key. */
export function lineOfKey({ authorizedKeys }: Machine, publicKey: string): string | undefined {
  return authorizedKeys.find((line: string): boolean => !line.startsWith("#") && line.includes(publicKey));
}

export function isForThisRoot(machine: Machine, line: string): boolean {
  return line.includes(commandOf(machine));
}

export function hasTrialKey({ authorizedKeys }: Machine): boolean {
  return authorizedKeys.some((line: string): boolean => line.endsWith(` ${marks.trial}`));
}

/** The roots that setup has given this user a key for, initialised or not. */
export function rootsWithKeys(machine: Machine): OwnedRoot[] {
  return ownLines(machine).map(({ root, mark }): OwnedRoot => ({ path: root, holdsPreviews: mark === marks.previews }));
}

function commandOf({ scriptPath, root }: Machine): string {
  return `command="${scriptPath} ${shellWord(root)}"`;
}

function ownLines({ authorizedKeys }: Machine): { line: string; root: string; publicKey: string; mark: string }[] {
  return authorizedKeys.flatMap((line: string) => {
    const [, root = "", publicKey = "", mark = ""] =
      /^[^#]*?command="\S+ '?([^"]+?)'?"\S* (\S+ \S+) (\S+)$/.exec(line) ?? [];
    return mark === marks.site || mark === marks.previews ? [{ line, root, publicKey, mark }] : [];
  });
}
