import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../rig/listener.ts";
import { needRoot, pawlUnder, replacing } from "../rig/namespace.ts";
import { startNginxWith } from "../rig/nginx.ts";
import { makeUserSite } from "../rig/users.ts";
import { expectLeftLive, expectQuiet, expectRolledBack, expectWarning } from "./served.ts";

const welcome = 'default_type text/html; location = / { return 200 "Welcome to nginx!"; } location / { return 404; }';
const own = Symbol("the site");

/** A site whose name has both families. Each has the site, another server's settings, or no listener. */
async function makeDualSite(context, { four = own, six }) {
  needRoot(context);
  const site = await makeUserSite();
  const { release: before } = await site.publish(1);
  const server = (address, body) =>
    body
      ? `server { listen ${address}; ${body === own ? `root ${site.path("current")};` : body.replace("ROOT", site.root)} }`
      : "";
  const nginx = await startNginxWith((port) => server(`127.0.0.1:${port}`, four) + server(`[::1]:${port}`, six));
  onTestFinished(nginx.stop);
  const hosts = replacing("/etc/hosts", "127.0.0.1 site.test\n::1 site.test\n");
  const env = { ...site.env, PAWL_NO_CHECK: "", PAWL_URL: `http://site.test:${nginx.port}`, PAWL_CHECK_TIMEOUT: "0" };
  const run = (...args) => pawlUnder(hosts, args, env);
  const publishNext = (tree = { "index.html": "page 2" }, ...flags) =>
    run("publish", site.build(tree), "--pipeline-id", 2, "--rollback-unverified", ...flags);
  return { ...site, env, before, port: nginx.port, run, publishNext };
}

test.for([
  ["both have the site", { six: own }, expectQuiet],
  [
    "IPv6 has nginx's welcome",
    { six: welcome },
    expectLeftLive,
    /Visitors on IPv6 get another site.*status 200.*"listen \[::\]:\d+;"/,
  ],
  [
    "IPv4 has nginx's welcome",
    { four: welcome, six: own },
    expectLeftLive,
    /Visitors on IPv4 get another site.*"listen \d+;"/,
  ],
  ["IPv6 hangs up", { six: "return 444;" }, expectLeftLive, /Visitors on IPv6 get another site, or none/],
  [
    "IPv6 has the files, and no page",
    { six: "root ROOT/current; location = / { return 500; }" },
    expectLeftLive,
    /IPv6 get a broken site.*\n.*status 500/,
  ],
  ["IPv6 has the whole root", { six: "root ROOT;" }, expectLeftLive, /own files are public/],
  ["IPv6 refuses", {}, expectWarning, /IPv6 address that did not answer.*"listen \[::\]:\d+;"/],
  ["IPv6 limits the runner", { six: "return 429;" }, expectWarning, /could not be checked over IPv6.*429/],
])("%s", async ([, servers, expected, cause], context) => {
  const site = await makeDualSite(context, servers);
  expected(site, await site.publishNext(), cause);
});

test("another site on IPv6 undoes no release that is proved by a text, and saves no broken one", async (context) => {
  const good = await makeDualSite(context, { six: welcome });
  expectLeftLive(good, await good.publishNext(undefined, "--check-body", "page 2"), /Visitors on IPv6/);
  const bad = await makeDualSite(context, { six: welcome });
  const tree = { "index.html": '<script type="module" src="a.js"></script>' };
  expectRolledBack(bad, await bad.publishNext(tree), /Not in the build.*\nVisitors on IPv6/);
});

test("a silent family is not waited for", async (context) => {
  const site = await makeDualSite(context, {});
  const silent = createServer((socket) => socket.on("error", () => {}).resume()).listen(site.port, "::1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  expectWarning(site, await site.publishNext(undefined, "--check-timeout", 3600), /IPv6 address that did not answer/);
});

test("a family that the runner lacks is passed over", async (context) => {
  needRoot(context);
  const site = await makeUserSite();
  await site.publish(1);
  // nginx and pawl share a network whose loopback has no IPv6. nginx ends with the namespace's first process.
  const conf = `pid ${site.dir}/pid; events {} http { access_log off; server { listen 127.0.0.1:80; root ${site.path("current")}; } }`;
  const start = 'ip link set lo up && ip -6 address flush dev lo && /usr/sbin/nginx -e stderr >&2 && "$@"';
  const prefix = [
    ...replacing("/etc/hosts", "127.0.0.1 site.test\n::1 site.test\n"),
    ...replacing("/etc/nginx/nginx.conf", conf),
    ...["unshare", "--net", "--pid", "--fork", "--mount-proc", "sh", "-c", start, "sh"],
  ];
  const result = await pawlUnder(prefix, ["verify", "--url", "http://site.test"], { ...site.env, PAWL_NO_CHECK: "" });
  expect(result).toMatchObject({ check: "live", message: expect.not.stringContaining("warning") });
});

test("a proxy chooses the family, and is asked once", async (context) => {
  const site = await makeDualSite(context, { six: welcome });
  const proxy = await startProxy("ann:secret");
  site.env.HTTP_PROXY = `http://ann:secret@127.0.0.1:${proxy.port}`;
  expectQuiet(site, await site.publishNext());
  expect(proxy.seen.filter((line) => line.endsWith("/"))).toHaveLength(1);
  site.env.NO_PROXY = "site.test";
  expect((await site.run("verify")).message).toContain("Visitors on IPv6");
});

test("before the first publish, doctor takes pawl's 503 for ok, on both families", async (context) => {
  needRoot(context);
  const site = await makeUserSite();
  const unpublished = 'add_header Pawl-Block static always; return 503 "Nothing is published here yet.";';
  const examine = async (six) => {
    const nginx = await startNginxWith(
      (port) => `server { listen 127.0.0.1:${port}; ${unpublished} } server { listen [::1]:${port}; ${six} }`,
    );
    onTestFinished(nginx.stop);
    const hosts = replacing("/etc/hosts", "127.0.0.1 site.test\n::1 site.test\n");
    const args = ["doctor", "--url", `http://site.test:${nginx.port}`];
    return (await pawlUnder(hosts, args, { ...site.env, PAWL_NO_CHECK: "" })).findings.at(-1);
  };
  expect(await examine(unpublished)).toMatchObject({
    subject: "url",
    status: "ok",
    text: expect.stringContaining("nothing is published"),
  });
  expect(await examine(welcome)).toMatchObject({
    status: "problem",
    text: expect.stringContaining("Visitors on IPv6"),
  });
});
