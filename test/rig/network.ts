/**
 * The README's machines, on a network of their own with no way out: a laptop, servers for rent, a certificate
 * authority and GitLab. It needs root.
 *
 *     const network = await startNetwork();              // in beforeAll, with `network.stop()` in afterAll
 *     const vps = await network.rent("vps.example.com"); // a new, empty Debian 13 under systemd
 *     network.point("example.com", vps);
 *     await vps("apt-get update && apt-get install -y nginx");
 *     await network.laptop("pawl setup --target deploy@vps.example.com:/srv/site …");
 *     const { status, headers, body, httpVersion, serial } = await network.visit("https://example.com", { family: 6 });
 *
 * The laptop and each server are functions that run a Bash script as root: see machine.ts. server-tree.ts lists what
 * apt can install. The first use on a machine builds the servers' files, which takes about 20 s.
 */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { authorityHost, certbotSettings, startAuthority } from "./authority.ts";
import { until } from "./daemon.ts";
import { firstOutputOf, startEnclosure } from "./enclosure.ts";
import { startGitlabApi } from "./gitlab-api.ts";
import { startMachine } from "./machine.ts";
import { bundle } from "./pawl.ts";
import { serverTree } from "./server-tree.ts";
import { makeKey } from "./sshd.ts";
import { writeTree } from "./tree.ts";
import { visit } from "./visitor.ts";

/** The laptop, the authority and GitLab share the first pair of addresses. These ranges are reserved for examples. */
const addressesOf = (number) => ({ ipv4: `192.0.2.${number}`, ipv6: `2001:db8::${number}` });
const connect = (link, { ipv4, ipv6 }) =>
  `ip address add ${ipv4}/24 dev ${link}\n${ipv6 ? `ip address add ${ipv6}/64 dev ${link} nodad` : ""}\nip link set ${link} up`;
const home = addressesOf(1);

/** GitLab's address in there, which passes each connection out to the stand-in's socket. */
const gitlabFront = `const read = (name) => require("fs").readFileSync(process.argv[1] + "/" + name);
require("tls").createServer({ key: read("tls.key"), cert: read("tls.crt") }, (client) => {
  const api = require("net").connect(process.argv[1] + "/gitlab.sock");
  require("stream").pipeline(client, api, client, () => {});
}).listen(443, "${home.ipv4}", () => console.log("listening"));`;

const certificateRequest = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.crt
  -subj /CN=gitlab.example.com -addext subjectAltName=DNS:gitlab.example.com,DNS:${authorityHost}`.split(/\s+/);

/** These two files take the place of the system's for all on the network, so that no name is asked of DNS. */
const nameFiles = ["hosts", "nsswitch.conf"];

const prepareServer = `install -D -m 600 /rig/id_ed25519.pub /root/.ssh/authorized_keys
for type in ecdsa ed25519; do ssh-keygen -q -N '' -C '' -t $type -f /etc/ssh/ssh_host_\${type}_key; done
if [ -f /usr/lib/openssh/sshd-session ]; then echo 'PerSourcePenalties no' > /etc/ssh/sshd_config.d/rig.conf; fi
install -D -m 644 /rig/cli.ini /etc/letsencrypt/cli.ini
tee /usr/local/share/ca-certificates/rig.crt < /rig/trusted.crt >> /etc/ssl/certs/ca-certificates.crt
umount /rig && rmdir /rig`;

const disableIpv6 = `sysctl net.ipv6.conf.all.disable_ipv6=1 && mkdir /etc/systemd/system/service.d
printf '[Service]\\nRestrictAddressFamilies=~AF_INET6\\n' > /etc/systemd/system/service.d/no-ipv6.conf`;

export async function startNetwork() {
  const tree = await serverTree("trixie");
  const enclosure = await startEnclosure();
  return furnish(enclosure, tree).catch(async (error) => {
    await enclosure.stop();
    throw error;
  });
}

async function furnish(enclosure, tree) {
  const { dir, start } = enclosure;
  const [certificate, privateKey, trusted] = ["tls.crt", "tls.key", "trusted.crt"].map((name) => join(dir, name));
  const names = new Map([[`gitlab.example.com ${authorityHost}`, [home.ipv4]]]);
  let machines = 1;

  /** Points `name` at a server, at once and for all. With `ipv6: false` it has no AAAA, and with no server it is gone. */
  function point(name, server, { ipv6 = true } = {}) {
    names.set(name, [server?.ipv4, ipv6 && server?.ipv6].filter(Boolean));
    const lines = [...names].flatMap(([host, addresses]) => addresses.map((address) => `${address} ${host}\n`));
    writeFileSync(join(dir, "hosts"), lines.join(""));
  }

  point("localhost", { ipv4: "127.0.0.1", ipv6: "::1" });
  writeTree(dir, { "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n", "cli.ini": certbotSettings });
  const useNames = nameFiles.map((name) => `mount --bind ${dir}/${name} /etc/${name}`).join(" && ");
  const shared = [...nameFiles.map((name) => `--bind-ro=${dir}/${name}:/etc/${name}`), `--bind-ro=${dir}:/rig`];
  // A bridge with no address of its own would change it as servers join.
  const makeBridge = `ip link add name lan address 02:00:00:00:00:01 type bridge\n${connect("lan", home)}`;
  await Promise.all([
    start(["sh", "-ec", `${useNames}\n${makeBridge}`]),
    makeKey(join(dir, "id_ed25519")),
    execa("openssl", certificateRequest, { cwd: dir }),
  ]);
  const [root, laptop] = await Promise.all([
    startAuthority(enclosure, { certificate, privateKey }),
    startMachine(enclosure, {
      name: "laptop",
      tree,
      flags: [...shared, `--bind-ro=${process.execPath}:/usr/local/bin/node`],
      prepare: "install -D -m 600 /rig/id_ed25519 /root/.ssh/id_ed25519",
      init: "sleep infinity",
      env: { NODE_EXTRA_CA_CERTS: "/rig/trusted.crt" },
    }),
    firstOutputOf(start([process.execPath, "--eval", gitlabFront, dir], { reject: false })),
  ]);
  writeFileSync(trusted, readFileSync(certificate, "utf8") + root);
  await laptop("install /dev/stdin /usr/local/bin/pawl", { input: readFileSync(bundle) });

  /**
   * A new server at `name`, on which the laptop's key is root's. A name that is rented again moves to the new server.
   * `suite` may be "bookworm". With `ipv6: false`, its services and all that comes by SSH can open no IPv6 socket.
   */
  async function rent(name, { suite = "trixie", ipv6 = true } = {}) {
    const number = ++machines;
    const addresses = ipv6 ? addressesOf(number) : { ipv4: addressesOf(number).ipv4 };
    const ownName = `vps${number}`;
    point(ownName, addresses);
    const server = await startMachine(enclosure, {
      name: ownName,
      tree: await serverTree(suite),
      flags: [...shared, "--network-bridge=lan"],
      prepare: [
        `echo ${ownName} > /etc/hostname`,
        connect("host0", addresses),
        prepareServer,
        ipv6 ? "" : disableIpv6,
      ].join("\n"),
      init: "/sbin/init",
    });
    await until(async () => !(await server("systemctl is-active multi-user.target", { reject: false })).failed, name);
    const hostKey = (await server("cat /etc/ssh/ssh_host_ed25519_key.pub")).stdout.trim();
    await laptop(`touch .ssh/known_hosts && ssh-keygen -R ${name} && echo '${name} ${hostKey}' >> .ssh/known_hosts`);
    point(name, addresses);
    return Object.assign(server, addresses, { hostKey });
  }

  return {
    laptop,
    rent,
    point,
    /** A request from the laptop's network: see visitor.ts. */
    visit: (url, options) => visit(enclosure, trusted, url, options),
    /** A file with the authority's root and GitLab's certificate, for a job's NODE_EXTRA_CA_CERTS. */
    trusted,
    /** The start of a command line that runs a program of this machine on that network, as a runner. */
    prefix: [
      "nsenter",
      `--target=${enclosure.pid}`,
      "--net",
      "unshare",
      "--mount",
      "sh",
      "-c",
      `${useNames} && exec "$@"`,
      "sh",
    ],
    /** A new my-group/site at gitlab.example.com, for one test. */
    async startGitlab() {
      rmSync(join(dir, "gitlab.sock"), { force: true });
      return startGitlabApi({ socket: join(dir, "gitlab.sock") });
    },
    stop: enclosure.stop,
  };
}
