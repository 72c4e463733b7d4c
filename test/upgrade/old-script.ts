import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { fixturePath } from "../fixtures/stored.ts";

const token = "f".repeat(32);

/** Sends one request, in that version's protocol, to the script that it installed. Gives the reply's values by key. */
export async function askOldScript(version, site, request) {
  const hello = { command: "hello", protocol: version[0], token, root: site.root };
  const usual = { op: crypto.randomUUID().replaceAll("-", ""), lock_timeout: 30, hook_timeout: 30 };
  const encode = (fields) => [...Object.entries(fields).map(([key, value]) => `${key}=${value}\0`), "\0"].join("");
  const installed = join(site.dir, "old-script");
  copyFileSync(fixturePath(version, "server-script.txt"), installed);
  const [file, ...args] = [...site.prefix, "bash", "--norc", installed, site.root];
  const input = `0\n${encode(hello)}${encode({ ...usual, ...request })}`;
  const { stdout } = await execa(file, args, { input, cwd: "/", reject: false });
  const frames = stdout.split(token).flatMap((frame) => {
    const [, key, value] = /^ (\w+) \d+\n(.*)/s.exec(frame) ?? [];
    return key ? [[key, value.trim()]] : [];
  });
  return Object.fromEntries(frames);
}
