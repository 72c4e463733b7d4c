import { mkdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** Sends only what differs from `current`. With fresh mtimes, rsync links equal files only if it ignores times. */
export const TUNED_RSYNC_FLAGS = ["--no-times", "--checksum", "--link-dest=../../current"];

/** OpenSSH's defaults, with no configuration file, for reaching the test sshd on `port`. */
export function sshFlags(sshd, port = sshd.port) {
  const options = [`UserKnownHostsFile=${sshd.knownHosts}`, "IdentitiesOnly=yes", "BatchMode=yes"];
  return ["-F", "none", "-p", String(port), "-i", sshd.key, ...options.flatMap((option) => ["-o", option])];
}

/**
 * Writes a Capistrano project into `dir`, which deploys the directory `build` to `root` by tuned rsync, on each port.
 * Capistrano names a release after the second it starts in, so two deploys must not start in the same one.
 */
export function setUpCapistrano(dir, { sshd, root, build, ...settings }) {
  const { ports = [sshd.port], keepReleases = 5, rsyncFlags = TUNED_RSYNC_FLAGS } = settings;
  const rsync = ["rsync", "-az", ...rsyncFlags, `${build}/`];
  const ssh = Object.fromEntries(ports.map((port) => [port, `ssh ${sshFlags(sshd, port).join(" ")}`]));
  const host = `${userInfo().username}@127.0.0.1`;
  const ruby = JSON.stringify;
  mkdirSync(join(dir, "config/deploy"), { recursive: true });
  writeFileSync(join(dir, "Capfile"), 'require "capistrano/setup"\nrequire "capistrano/deploy"\n');
  writeFileSync(
    join(dir, "config/deploy.rb"),
    `set :application, "site"
    set :scm, nil
    set :current_revision, "built"
    set :deploy_to, ${ruby(root)}
    set :keep_releases, ${keepReleases}
    set :format_options, log_file: nil
    task :upload_build do
      on roles(:web) do |server|
        ssh = ${ruby(ssh)}[server.port.to_s.to_sym]
        system(*${ruby(rsync)}, "-e", ssh, ${ruby(`${host}:`)} + release_path.to_s, exception: true)
      end
    end
    after "deploy:new_release_path", :upload_build\n`,
  );
  writeFileSync(
    join(dir, "config/deploy/production.rb"),
    `role :web, ${ruby(ports.map((port) => `${host}:${port}`))}, ssh_options: {
      config: false, keys: [${ruby(sshd.key)}], keys_only: true, use_agent: false, auth_methods: ["publickey"],
      user_known_hosts_file: ${ruby(sshd.knownHosts)}, verify_host_key: :always }\n`,
  );
  const command = ["env", "-C", dir, "cap", "production", "deploy"];
  return { command, deploy: () => execa(command[0], command.slice(1)) };
}
