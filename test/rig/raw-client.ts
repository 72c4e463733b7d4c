import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { parseReply } from "../../src/protocol/reply.ts";
import { encodeRequest, FrameReader, protocolVersion } from "../../src/protocol/wire.ts";
import { digestOf } from "../../src/release/manifest.ts";
import { archiveEnd, padding, Tar } from "../../src/transfer/tar.ts";
import { scratch, startPawl } from "./pawl.ts";

const token = "f".repeat(32);
let script = "";

/** Writes the output of `pawl server-script` to an executable file. */
export async function installScript(edit = (text) => text) {
  script ||= (await startPawl(["server-script"], { stripFinalNewline: false })).stdout;
  const path = join(scratch(), "pawl-server");
  writeFileSync(path, edit(script), { mode: 0o755 });
  return path;
}

/** Sends any bytes, after a proper greeting, to the script as a restricted key runs it. Gives its replies. */
export async function sendRaw(installed, root, ...parts) {
  const hello = `0\n${encodeRequest({ command: "hello", protocol: protocolVersion, token, root })}`;
  const input = Buffer.concat([hello, ...parts].map((part) => Buffer.from(part)));
  const { stdout, stderr, exitCode } = await execa("bash", ["--norc", installed, root], {
    input,
    env: { SSH_CONNECTION: "" },
    cwd: join(root, ".."),
    encoding: "buffer",
    reject: false,
    stripFinalNewline: false,
  });
  const replies = [];
  let frames = new Map();
  for (const [key, value] of new FrameReader(token).push(Buffer.from(stdout))) {
    frames.set(key, [...(frames.get(key) ?? []), value]);
    if (key !== "end") continue;
    replies.push(parseReply(frames, { command: "publish" }));
    frames = new Map();
  }
  return { replies, exitCode, stdout: Buffer.from(stdout).toString(), stderr: Buffer.from(stderr).toString() };
}

/** A request with the fields that every client sends. */
export const rawRequest = (fields) =>
  encodeRequest({ op: "a".repeat(32), lock_timeout: 30, hook_timeout: 30, keep: 5, ...fields });

export const file = (path, content = "planted", mode = 0o644) => ({ type: "File", path, content, mode });
export const directory = (path, mode = 0o755) => ({ type: "Directory", path, mode });
export const symlink = (path, linkpath) => ({ type: "SymbolicLink", path, linkpath });
export const hardLink = (path, linkpath) => ({ type: "Link", path, linkpath, mode: 0o644 });

export function tarOf(entries) {
  const members = entries.flatMap(({ content = "", ...entry }) => {
    const body = Buffer.from(content);
    return [new Tar().header({ ...entry, size: body.length }), body, padding(body.length)];
  });
  return Buffer.concat([...members, archiveEnd]);
}

/** An archive as it travels. */
export function archiveOf(entries) {
  const packed = gzipSync(tarOf(entries));
  return Buffer.concat([Buffer.from(`gzip\n${packed.length}\n`), packed, Buffer.from("0\n")]);
}

/** The digest that these entries have once unpacked, so that only the server's own vetting can refuse them. */
export function digestOfEntries(entries) {
  const ofType = (wanted) => entries.filter(({ type }) => type === wanted);
  return digestOf({
    directories: ofType("Directory").map(({ path }) => path),
    links: ofType("SymbolicLink").map(({ path, linkpath }) => ({ path, target: linkpath })),
    files: ofType("File").map(({ path, content, mode }) => ({
      path,
      hash: hash("sha256", content),
      executable: (mode & 0o100) !== 0,
    })),
  });
}
