import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OutcomeError } from "../base/outcome.ts";
import { makePrivateDirectory } from "../base/private-directory.ts";
import { decodeText } from "../base/user-file.ts";
import { readPrivateKey } from "../connection/credentials.ts";
import { lastWords } from "../connection/diagnose.ts";
import { installedKeys } from "./authorized-keys.ts";
import type { Machine } from "./machine.ts";
import { runOpenssh } from "./openssh.ts";
import type { SavedFiles } from "./saved-files.ts";
import { isOwn, type Stock } from "./variables.ts";

export interface Key {
  publicKey: string;
  /** The private half, as its variable holds it. Undefined if it was stored where setup cannot read it. */
  value: string | undefined;
}

export interface KeyPair extends Key {
  value: string;
}

/** The key that an earlier run made, if anything says that there is one. `stock` is undefined without access to GitLab. */
export async function findKey(
  machines: Machine[],
  stock: Stock | undefined,
  saved: SavedFiles,
): Promise<Key | undefined> {
  const installed = machines.flatMap(installedKeys);
  for (const variable of [stock?.PAWL_SSH_KEY.exact, ...(stock?.PAWL_SSH_KEY.wider ?? [])]) {
    const key = await readKey(variable?.value);
    const isStoredHere = variable === stock?.PAWL_SSH_KEY.exact && isOwn(variable);
    if (key && (isStoredHere || installed.includes(key.publicKey))) return key;
  }
  const kept = await readKey(saved.read("PAWL_SSH_KEY"));
  if (kept && (installed.length === 0 || installed.includes(kept.publicKey))) return kept;
  const mayBeStored = !stock || stock.PAWL_SSH_KEY.exact?.value === null;
  return mayBeStored && installed[0] ? { publicKey: installed[0], value: undefined } : kept;
}

export async function makeKey(): Promise<KeyPair> {
  const text = await withKeyFile(async (file: string): Promise<string> => {
    const made = await runOpenssh("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file]);
    if (made.exitCode !== 0) throw new OutcomeError("failed", `ssh-keygen made no key.${lastWords(made)}`);
    return readFileSync(file, "utf8");
  });
  const key = await readKey(text);
  if (!key) throw new OutcomeError("failed", "ssh-keygen cannot read the key that it made.\nUpdate OpenSSH.");
  return key;
}

/** Gives undefined for anything but a private key that a job could use. */
export async function readKey(value: string | null | undefined): Promise<KeyPair | undefined> {
  const text = parsePrivateKey(decodeText(value ?? ""));
  if (!text) return undefined;
  const { stdout } = await withKeyFile((file: string) => {
    writeFileSync(file, text, { mode: 0o600 });
    return runOpenssh("ssh-keygen", ["-y", "-P", "", "-f", file]);
  });
  const publicKey = /^\S+ \S+/.exec(stdout)?.[0];
  return publicKey ? { publicKey, value: maskable(text) } : undefined;
}

/** GitLab masks only one line with no spaces. */
export function maskable(text: string): string {
  return Buffer.from(text).toString("base64");
}

function parsePrivateKey(text: string): string | undefined {
  try {
    // Any other text could be taken for the path of a file on this machine.
    return text.includes("PRIVATE KEY-----") ? readPrivateKey(text) : undefined;
  } catch {
    return undefined;
  }
}

async function withKeyFile<Value>(use: (file: string) => Promise<Value>): Promise<Value> {
  const directory = makePrivateDirectory();
  return use(join(directory.path, "key")).finally(directory.remove);
}
