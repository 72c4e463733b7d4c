import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { startGitlabApi } from "./gitlab-api.ts";
import { buildVpsImage, podman } from "./image.ts";
import { bundle } from "./pawl.ts";
import { makeKey } from "./sshd.ts";

const addresses = { "vps.example.com": "127.0.0.2", "vps2.example.com": "127.0.0.3" };
const hosts = `127.0.0.1 localhost
127.0.0.2 vps.example.com example.com
127.0.0.3 vps2.example.com
127.0.0.9 gitlab.example.com
`;

/** GitLab's address in there, which passes each connection out to the stand-in's socket. */
const gitlabFront = `const read = (name) => require("fs").readFileSync("/rig/" + name);
require("tls").createServer({ key: read("tls.key"), cert: read("tls.crt") }, (client) => {
  const api = require("net").connect("/rig/gitlab.sock");
  require("stream").pipeline(client, api, client, () => {});
}).listen(443, "127.0.0.9", () => console.log("listening"));`;

/**
 * The README's machines: containers that share a loopback and have no other network. `laptop` has pawl, and a key that
 * `rent(name)` gives root on an empty Debian server. Each runs a Bash script as root. `stop` removes them all.
 */
export async function startNetwork() {
  const dir = mkdtempSync(join(tmpdir(), "pawl-network-"));
  const ids = [];
  const certificate = `req -x509 -newkey ed25519 -nodes -keyout tls.key -out tls.crt -subj /CN=gitlab.example.com
    -addext subjectAltName=DNS:gitlab.example.com`.split(/\s+/);
  const [image] = await Promise.all([
    buildVpsImage(),
    makeKey(join(dir, "id_ed25519")),
    execa("openssl", certificate, { cwd: dir }),
  ]);
  chmodSync(dir, 0o755);
  writeFileSync(join(dir, "hosts"), hosts);

  async function start(options, command) {
    const common = ["--detach", "--init=false", "--no-hosts", `--volume=${dir}/hosts:/etc/hosts:ro`];
    const { stdout: id } = await podman(["run", ...common, ...options, image, "timeout", "1800", ...command]);
    ids.unshift(id);
    const run = (script, { env = {}, terminal, ...rest } = {}) => {
      const flags = [...Object.keys(env).map((name) => `--env=${name}`), ...(terminal ? ["--tty"] : [])];
      if (terminal || rest.input) flags.push("--interactive");
      return podman(["exec", "--workdir=/root", ...flags, id, "bash", "-ec", script], { all: true, env, ...rest });
    };
    return Object.assign(run, { id });
  }

  const own = [`--volume=${bundle}:/usr/local/bin/pawl:ro`, `--volume=${dir}:/rig`];
  const trust = "--env=NODE_EXTRA_CA_CERTS=/rig/tls.crt";
  const laptop = await start(["--network=none", trust, ...own], ["node", "--eval", gitlabFront]);
  await laptop("install -D -m 600 /rig/id_ed25519 .ssh/id_ed25519");

  async function rent(name) {
    const server = await start([`--network=container:${laptop.id}`, "--cap-add=AUDIT_WRITE"], ["sleep", "infinity"]);
    const { stdout: hostKey } =
      await server(`mkdir -p .ssh && echo '${readFileSync(join(dir, "id_ed25519.pub"))}' > .ssh/authorized_keys
      printf 'ListenAddress ${addresses[name]}\\nPerSourcePenalties no\\n' > /etc/ssh/sshd_config.d/rig.conf
      echo 'Acquire::Retries "0";' > /etc/apt/apt.conf.d/offline
      for type in ecdsa ed25519; do ssh-keygen -q -N '' -C '' -t $type -f /etc/ssh/ssh_host_\${type}_key; done
      service ssh start >&2 && cat /etc/ssh/ssh_host_ed25519_key.pub`);
    await laptop(`echo '${name} ${hostKey}' >> .ssh/known_hosts`);
    return Object.assign(server, { hostKey: hostKey.trim() });
  }

  const { stdout: pid } = await podman(["inspect", "--format={{.State.Pid}}", laptop.id]);
  const withHosts = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', join(dir, "hosts")];
  return {
    laptop,
    rent,
    /** The start of a command line that runs a program of this machine on that network, as a runner. */
    prefix: ["nsenter", `--target=${pid}`, "--net", ...withHosts],
    /** A new my-group/site at gitlab.example.com, for one test. */
    async startGitlab() {
      rmSync(join(dir, "gitlab.sock"), { force: true });
      return startGitlabApi({ socket: join(dir, "gitlab.sock") });
    },
    async stop() {
      for (const id of ids) await podman(["rm", "--force", "--time=0", id]);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
