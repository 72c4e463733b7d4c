import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app, filesBelow } from "../rig/live.ts";
import { webUid } from "../rig/users.ts";

/**
 * What happens in the live release between commands. The web server's user adds a line to `file`, and root runs `admin`.
 * Only a line in the cache may be lost.
 */
export const writes = {
  upload: { file: "uploads/new" },
  log: { file: "error_log" },
  order: { file: "var/db" },
  session: { file: "var/session" },
  regenerate: { file: "cache/page" },
  editPage: { file: "index.html" },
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
echo "$line" >>"$PAWL_RELEASE_DIR/warm.log" && echo "$line" >>"$PAWL_ROOT/hook-lines"; true`;

/** A site, its hooks and its operator, who write into releases and remember what must not be lost. */
export class Writers {
  lines = [];

  constructor(site) {
    this.site = site;
  }

  addHooks() {
    this.site.hook("before-switch", beforeSwitch);
    this.site.hook("after-switch", afterSwitch);
  }

  setVeto(isOn) {
    if (isOn) writeFileSync(this.site.path("veto"), "");
    else rmSync(this.site.path("veto"), { force: true });
  }

  async write(kind) {
    const { site } = this;
    const { file, admin } = writes[kind];
    if (!existsSync(site.path("current", file ?? "", file ? ".." : ""))) return;
    if (admin) return site.as.root(`cd current; ${admin}`);
    const line = `kept by the site ${this.lines.length}.`;
    await site.as.root(`cd current; touch -a ${file}; chown ${webUid} ${file}`);
    await site.as.web(`printf '\\n${line}' >>current/${file}`);
    if (kind !== "regenerate") this.lines.push(line);
  }

  /** The lines that are neither in releases/ nor in rescued/. */
  lost() {
    const log = this.site.path("hook-lines");
    const lines = [...this.lines, ...(existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : [])];
    const all = JSON.stringify([filesBelow(this.site.path("releases")), this.site.rescued()]);
    return lines.filter((line) => !all.includes(line));
  }

  /** The pipeline ids of the releases in which the site has altered a published file. */
  altered() {
    return this.site.releases().flatMap((name) => {
      const id = Number.parseInt(name, 10);
      const differs = (path) => readFileSync(join(this.site.path("releases"), name, path), "utf8") !== app(id)[path];
      return ["index.html", "conf/app.ini"].some(differs) ? [id] : [];
    });
  }

  /** All that decides what visitors get: each file's content, mode and owner. */
  served() {
    const current = `${this.site.path("current")}/`;
    if (!existsSync(current)) return undefined;
    const modes = execFileSync("find", [current, "-printf", "%P %m %U %G\\n"], { encoding: "utf8" });
    return { files: filesBelow(current), modes: modes.split("\n").sort() };
  }
}
