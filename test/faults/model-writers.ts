import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { app, filesBelow } from "../rig/live.ts";
import { webUid } from "../rig/users.ts";

/**
 * What happens in the live release between commands. The web server's user adds a line to `file`, and root runs `admin`.
 * Only a line in the cache may be lost. A file that releases share is read-only, so the line is refused, unless the
 * writer `replaces` the file.
 */
export const writes = {
  upload: { file: "uploads/new" },
  share: { file: "data/upload" },
  log: { file: "error_log" },
  order: { file: "var/db" },
  session: { file: "var/session" },
  regenerate: { file: "cache/page" },
  editPage: { file: "index.html", replaces: true },
  editConf: { file: "conf/app.ini" },
  chown: { admin: `chown -R ${webUid}:${webUid} .` },
  open: { admin: "chmod -R g+w ." },
  close: { admin: "chmod 555 conf uploads" },
};

// In a release that it does not own, a hook's writes fail, and it goes on.
const beforeSwitch = `cd "$PAWL_RELEASE_DIR"
if [[ $PAWL_SWITCH == publish ]]; then
  mkdir -p var; echo compiled >var/views; touch var/db; echo $RANDOM >conf/tuned.ini
fi
chgrp -R ${webUid} .; chmod g+w conf/app.ini; chmod 555 conf
[[ ! -e $PAWL_ROOT/veto ]]`;
const afterSwitch = `line="kept by after-switch $RANDOM$RANDOM."
echo "$line" >>"$PAWL_RELEASE_DIR/warm.log" && echo "$line" >>"$PAWL_ROOT/hook-lines"
[[ $PAWL_SWITCH != publish || ! -e $PAWL_ROOT/fail-after ]]`;

/** A site, its hooks and its operator, who write into releases and remember what must not be lost. */
export class Writers {
  lines = [];
  /** The operator has made files writable, perhaps some that releases share. */
  hasOpenedFiles = false;

  constructor(site) {
    this.site = site;
  }

  addHooks() {
    this.site.hook("before-switch", beforeSwitch);
    this.site.hook("after-switch", afterSwitch);
  }

  /** Makes before-switch fail, or after-switch for a publish. */
  setFailures({ veto, isUnverified }) {
    for (const [name, isOn] of Object.entries({ veto, "fail-after": isUnverified })) {
      if (isOn) writeFileSync(this.site.path(name), "");
      else rmSync(this.site.path(name), { force: true });
    }
  }

  async write(kind) {
    const { site } = this;
    const { file, admin, replaces } = writes[kind];
    if (!existsSync(site.path("current", file ? dirname(file) : ""))) return;
    this.hasOpenedFiles ||= kind === "open";
    if (admin) return site.as.root(`cd current; ${admin}`);
    const others = this.otherReleases();
    const line = `kept by the site ${this.lines.length}.`;
    await site.as.root(`cd current; touch -a ${file}; chown ${webUid} ${file}`);
    const isRefused = await site.as.web(`printf '\\n${line}' >>current/${file} || echo refused`);
    if (isRefused && replaces) {
      await site.as.root(`cd current; { cat ${file}; printf '\\n${line}'; } >${file}.new; mv ${file}.new ${file}`);
    }
    if (kind !== "regenerate" && (replaces || !isRefused)) this.lines.push(line);
    if (!this.hasOpenedFiles) expect(this.otherReleases(), "a write changes no other release").toEqual(others);
  }

  otherReleases() {
    const names = this.site.releases().filter((name) => name !== this.site.live());
    return names.map((name) => filesBelow(this.site.path("releases", name)));
  }

  /** The lines that are in none of releases/, shared/ and rescued/. */
  lost() {
    const log = this.site.path("hook-lines");
    const lines = [...this.lines, ...(existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : [])];
    const all = JSON.stringify(["releases", "shared", "rescued"].map((dir) => filesBelow(this.site.path(dir))));
    return lines.filter((line) => !all.includes(line));
  }

  /** Whether the site has altered a published file of the release with this name and page. */
  hasAltered(name, page) {
    const differs = (path) => readFileSync(this.site.path("releases", name, path), "utf8") !== app(page)[path];
    return ["index.html", "conf/app.ini"].some(differs);
  }

  /** All that decides what visitors get: each file's content, mode and owner. */
  served() {
    const current = `${this.site.path("current")}/`;
    if (!existsSync(current)) return undefined;
    const modes = execFileSync("find", [current, "-printf", "%P %m %U %G\\n"], { encoding: "utf8" });
    return { files: filesBelow(current), modes: modes.split("\n").sort() };
  }
}
