import { existsSync } from "node:fs";
import { invalid, type OutcomeError } from "../base/outcome.ts";
import { quote } from "../base/text.ts";
import { readFileOrText, readUserFile } from "../base/user-file.ts";

const publicKey: RegExp = /(^|\s)(ssh-|ecdsa-|sk-)\S+\s+AAAA/;

/** Gives the key as OpenSSH wants it, whatever happened to its line ends on the way. */
export function readPrivateKey(value: string): string {
  const text = readFileOrText(value, "--ssh-key");
  const [, label, body] = /-----BEGIN ([A-Z ]*PRIVATE KEY)-----(.*?)-----END \1-----/s.exec(text) ?? [];
  if (label === undefined || body === undefined) throw badKey(explainMissingKey(text));
  const base64 = body.replace(/\s/g, "");
  // In OpenSSH's own format, the name of the cipher follows the magic word.
  const cipher = /^openssh-key-v1\0{4}.(none)?/s.exec(Buffer.from(base64, "base64").toString("latin1"));
  if (/ENCRYPTED/.test(label) || /Proc-Type:/.test(body) || (cipher && !cipher[1])) {
    throw badKey(
      "has a passphrase, and pawl never prompts.\nMake a key for deploys with ssh-keygen -t ed25519 -N '', or add this one to your ssh agent and leave --ssh-key out.",
    );
  }
  if (!/^[A-Za-z\d+/]{40,}=*$/.test(base64) || (label.startsWith("OPENSSH") && !cipher)) throw damagedKey();
  return `-----BEGIN ${label}-----\n${base64.match(/.{1,64}/g)?.join("\n")}\n-----END ${label}-----\n`;
}

/** The key's certificate: KEY-cert.pub beside its file, where ssh looks too, or a line pasted with the key. */
export function readCertificate(value: string): string | undefined {
  const path = `${value}-cert.pub`;
  const isBeside = existsSync(path);
  const text = isBeside ? readUserFile(path, "--ssh-key") : readFileOrText(value, "--ssh-key");
  const [, type, body] = /([\w-]+-cert-v01@openssh\.com)\s+(AAAA[A-Za-z\d+/=]+)/.exec(text) ?? [];
  if (type) return `${type} ${body}\n`;
  if (isBeside)
    throw badKey(`has ${quote(path)} beside it, which is no certificate.\nSign the key again, or remove that file.`);
  return undefined;
}

export function damagedKey(): OutcomeError {
  return badKey("is damaged or cut short.\nCopy the whole file again, with its BEGIN and END lines.");
}

export function readKnownHosts(value: string): string {
  const lines = readFileOrText(value, "--known-hosts")
    .split("\n")
    .map((line: string): string => line.trim().replace(/\s+/g, " "));
  if (!lines.some((line: string): boolean => /^(@\S+ )?[^# ]\S* (ssh-|ecdsa-|sk-)\S+ AAAA/.test(line))) {
    throw invalid(
      'The known hosts (--known-hosts, PAWL_KNOWN_HOSTS) have no line of the form "HOST ssh-ed25519 AAAA…", and name no file that has one.\n' +
        "Give the output of ssh-keyscan HOST, run on a machine that you trust, or the path of a file that holds it.",
      "--known-hosts",
    );
  }
  return `${lines.join("\n")}\n`;
}

function explainMissingKey(text: string): string {
  if (text.trim() === "") return "is an empty file.\nSave the key in it, or in GitLab check the variable's value.";
  if (text.includes("PuTTY-User-Key-File")) {
    return "is a PuTTY key.\nConvert it: puttygen key.ppk -O private-openssh -o key";
  }
  if (publicKey.test(text) || text.includes("PUBLIC KEY")) {
    return "is a public key.\nGive the private one: the file without .pub.";
  }
  return /PRIVATE KEY|^openssh-key-v1/.test(text)
    ? "is cut short.\nCopy the whole file again, with its BEGIN and END lines."
    : "is neither a private key nor the path of one.\nGive the key's whole text, plain or in base64, or a file that exists and that this user can reach.";
}

function badKey(problem: string): OutcomeError {
  return invalid(`The SSH key (--ssh-key, PAWL_SSH_KEY) ${problem}`, "--ssh-key");
}
