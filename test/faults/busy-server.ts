import { copyFileSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { filesBelow } from "../rig/live.ts";
import { installScript } from "../rig/raw-client.ts";
import { become, webUid } from "../rig/users.ts";

export const layout = ["--shared", "uploads", "--writable", "cache"];

/** The published files: one changes with each pipeline, one with every second, and one never. */
const publishedOf = (id) => ({
  "index.html": `page ${id}`,
  "app.js": `script ${id >> 1}`,
  "conf/app.ini": "debug = off",
});

export const buildOf = (id) => ({ ...publishedOf(id), "conf/tuned.ini": "as built" });

const beforeSwitch = `[[ $PAWL_SWITCH == publish ]] || exit 0
set -e; cd "$PAWL_RELEASE_DIR"
mkdir -p var; touch var/db; echo compiled >var/views; echo tuned >conf/tuned.ini
chgrp ${webUid} var var/db; chmod g+w var var/db`;
const afterSwitch = `line="written by after-switch $RANDOM$RANDOM."
echo "$line" >>"$PAWL_RELEASE_DIR/warm.log" && echo "$line" >>"$PAWL_ROOT/hook-lines"; true`;

/** Gives a server of `makeCluster` a restricted key, and hooks that write into the release. */
export async function furnish(server) {
  server.sshd.authorize(`restrict,command="${await installScript()} ${server.root}"`);
  server.hook("before-switch", beforeSwitch);
  server.hook("after-switch", afterSwitch);
}

/** Starts the site on a server that has a release. Gives the function that stops it, and gives all that was synced. */
export function startSite(server) {
  const program = join(server.dir, "site.cjs");
  copyFileSync(join(import.meta.dirname, "busy-site.cjs"), program);
  const [file, ...args] = [...become.web, process.execPath, program, server.root];
  const site = execa(file, args, { cwd: "/", lines: true, reject: false });
  const stop = () => {
    site.stdin.end();
    return site;
  };
  onTestFinished(stop);
  return async () => {
    const { stdout, failed, stderr } = await stop();
    if (failed) throw new Error(`The site could not write: ${stderr}`);
    return stdout;
  };
}

/** Those of the site's lines, and of after-switch's, that are in none of releases/, shared/ and rescued/. */
export function lostOf(server, lines) {
  const files = ["releases", "shared", "rescued"].flatMap((dir) => Object.values(filesBelow(server.path(dir))));
  const held = new Set(files.flatMap((text) => String(text).split("\n")));
  const hookLines = readFileSync(server.path("hook-lines"), "utf8").trimEnd().split("\n");
  return [...lines, ...hookLines].filter((line) => !held.has(line));
}

/** Looks at `current` again and again. `lives` is each release that it led to, and `faults` each time it was not whole. */
export function watch(server) {
  const seen = { lives: [], faults: [] };
  const linked = () => basename(readlinkSync(server.path("current")));
  const look = () => {
    const name = linked();
    if (seen.lives.at(-1) !== name) seen.lives.push(name);
    const whole = { ...publishedOf(Number.parseInt(name, 10)), "conf/tuned.ini": "tuned\n", "var/views": "compiled\n" };
    const read = (path) => readFileSync(server.path("releases", name, path), "utf8");
    try {
      const wrong = Object.keys(whole).filter((path) => read(path) !== whole[path]);
      const missing = ["uploads", "cache"].filter((path) => !existsSync(server.path("releases", name, path)));
      if (wrong.length + missing.length > 0) throw new Error(`${[...wrong, ...missing]} is not as published`);
    } catch (error) {
      // A release may be retired once it is no longer live.
      if (linked() === name) seen.faults.push(`${name}: ${error.message}`);
    }
  };
  const timer = setInterval(look, 10);
  onTestFinished(() => clearInterval(timer));
  return seen;
}

/** What must be the same on all servers: the release, its marker, and the times that make the ETags. */
export function faceOf(server) {
  const markers = readdirSync(server.path("current/")).filter((name) => /^pawl-.*\.txt$/.test(name));
  return {
    release: server.live(),
    markers: markers.map((name) => [name, server.page(name)]),
    times: Object.keys(publishedOf(0)).map((path) => [path, statSync(server.path("current", path)).mtimeMs]),
  };
}
