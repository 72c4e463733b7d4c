import { invalid } from "../base/outcome.ts";
import { type Address, knownHostsName } from "./address.ts";
import { runOpenssh } from "./openssh.ts";

// One key a host, so that the most servers still fit in a variable.
const preferred: readonly string[] = ["ssh-ed25519", "ecdsa-sha2-", "ssh-rsa"];

/**
 * The host's line for a job's known hosts, from the keys that the user's own ssh trusts, or else from `own`, which the
 * host gave over the admin's login. The network is never asked.
 */
export async function hostKeyLine(address: Address, own: string = ""): Promise<string> {
  const name = knownHostsName(address);
  const known = await lookUp(address);
  const keysAfter = (start: RegExp): string[] => keysIn(known.filter((line): boolean => start.test(line)).join("\n"));
  const trusted = keysAfter(/^[^@#]/);
  // Known hosts may also hold an old key of the host.
  const [key] = [
    ...trusted.filter((trustedKey: string): boolean => own.includes(trustedKey)),
    ...trusted,
    ...keysIn(own),
  ];
  if (key) return `${name} ${key}`;
  const [authority] = keysAfter(/^@cert-authority /);
  if (authority) return `@cert-authority ${name} ${authority}`;
  throw invalid(`Your known hosts have no key for ${name}, and a job needs one.\nLog in there once, with ssh.`);
}

async function lookUp({ knownAs, knownHostsFiles }: Address): Promise<string[]> {
  const answers = await Promise.all(
    knownHostsFiles.map((file) => runOpenssh("ssh-keygen", ["-F", knownAs, "-f", file])),
  );
  return answers.flatMap(({ stdout }): string[] => stdout.split("\n"));
}

/** The preferred come first. */
function keysIn(text: string): string[] {
  const keys: string[] = text.match(/(?<!\S)(ssh|ecdsa)-[\w-]+ AAAA[A-Za-z\d+/=]+/g) ?? [];
  return preferred.flatMap((type: string): string[] => keys.filter((key): boolean => key.startsWith(type)));
}

export function hostLines(text: string): string[] {
  return text
    .split("\n")
    .map((line: string): string => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);
}

/** Whether a line, which may have a comment, gives that key for that host. */
export function hasHostLine(lines: readonly string[], needed: string): boolean {
  return lines.some((line: string): boolean => `${line} `.startsWith(`${needed} `));
}

/** Other hosts keep their lines. A host that was installed anew loses its old key. */
export function mergeHostLines(old: readonly string[], needed: readonly string[]): string[] {
  const added = needed.filter((line: string): boolean => !hasHostLine(old, line));
  const hostOf = (line: string): string => line.replace(/ (ssh|ecdsa)-.*/, "");
  return [...old.filter((line: string): boolean => !added.map(hostOf).includes(hostOf(line))), ...added];
}
