// OpenSSH's programs on the user's own machine.
import { execa } from "execa";
import { OutcomeError } from "../base/outcome.ts";
import type { Exit } from "../connection/diagnose.ts";
import { withoutSecrets } from "../connection/launch.ts";

export interface Finished extends Exit {
  stdout: string;
}

export async function runOpenssh(program: "ssh" | "ssh-keygen", args: string[], input: string = ""): Promise<Finished> {
  const options = { input, reject: false, extendEnv: false, env: withoutSecrets(process.env) } as const;
  const { code, exitCode, stdout, stderr } = await execa(program, args, options);
  if (code === "ENOENT") {
    throw new OutcomeError("failed", `${program} is not installed on this machine.\nInstall OpenSSH's client.`);
  }
  return { exitCode, stdout, stderr };
}

/** The output of `ssh -G` or `sshd -T`: a setting's name in lower case, and all of its values between spaces. */
export function parseSettings(text: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const [, name = "", value = ""] of text.matchAll(/^(\w+) (.*)$/gm)) {
    const key = name.toLowerCase();
    settings.set(key, settings.has(key) ? `${settings.get(key)} ${value}` : value);
  }
  return settings;
}
