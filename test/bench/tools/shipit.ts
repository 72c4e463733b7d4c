import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { cached, installFromNpm } from "../cache.ts";
import { KEEP_RELEASES } from "../root.ts";
import { tunedFlags } from "./rsync.ts";

const PACKAGES = ["shipit-cli@5.3.0", "shipit-deploy@5.3.0"];

/** Gives the directory that holds Shipit's `node_modules`. */
export function installShipit() {
  return cached("shipit", PACKAGES, (dir) => installFromNpm(dir, PACKAGES));
}

/** Shipit with no clone and no copy of the previous release, uploading by tuned rsync. It runs `hook` if given. */
export async function shipit({ dir, root, build, link, sshFlags, programs, hook }) {
  const modules = join(programs.shipit, "node_modules");
  // Shipit asks its workspace for the commit.
  const git = execa({ cwd: dir });
  await git`git init --quiet`;
  await git`git -c user.name=bench -c user.email=bench@example.com commit --allow-empty --no-gpg-sign -m build`;
  const config = {
    servers: link.ports.map((port) => `${link.host}:${port}`),
    // Shipit pastes the key unquoted after `ssh -i`, and has no other way to pass `-F`.
    key: [link.sshd.key, ...sshFlags].join(" "),
    deployTo: root,
    keepReleases: KEEP_RELEASES,
    workspace: dir,
    keepWorkspace: true,
    shallowClone: false,
    branch: "HEAD",
    rsyncFrom: build.dir,
    copy: false,
    deploy: { remoteCopy: { rsync: tunedFlags(build) } },
  };
  const file = join(dir, "shipitfile.js");
  writeFileSync(
    file,
    `module.exports = (shipit) => {
      require(${JSON.stringify(join(modules, "shipit-deploy"))})(shipit);
      shipit.initConfig(${JSON.stringify({ production: config })});
      shipit.blTask("hook", () => shipit.remote(${JSON.stringify(hook)}));
      if (${Boolean(hook)}) shipit.on("updated", () => shipit.start("hook"));
    };\n`,
  );
  return ["node", join(modules, ".bin/shipit"), "--shipitfile", file, "production", "deploy"];
}
