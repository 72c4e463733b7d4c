import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { freePort } from "../rig/daemon.ts";
import { listen, startProxy, startSilentPeer } from "../rig/listener.ts";
import { needRoot, pawlUnder, replacing } from "../rig/namespace.ts";
import { makeCertificate, makeServedSite, serve } from "../rig/web.ts";

const password = "hunter2@/#é";

/** Gives `verify`'s result for a URL, on a site that has a release. */
async function publishedSite(...options) {
  const site = await makeServedSite(...options);
  await site.publish(1, undefined, "--no-check");
  return { ...site, check: (url, ...flags) => site.run("verify", "--url", url, ...flags) };
}

async function tlsSite() {
  const { ca, settings } = await makeCertificate("DNS:localhost");
  const site = await publishedSite(() => settings, { listen: "ssl" });
  return { ...site, ca, url: `https://localhost:${site.nginx.port}` };
}

test("basic auth comes from the URL or a variable, and the password is never shown", async () => {
  const site = await makeServedSite(({ dir }) => `auth_basic site; auth_basic_user_file ${dir}/users;`);
  writeFileSync(`${site.dir}/users`, `ann:{PLAIN}${password}\n`);
  const withUser = (user) => site.nginx.url.replace("//", `//${user}:${encodeURIComponent(password)}@`);
  const results = [
    await site.publish(1),
    await site.publish(1, undefined, "--url", withUser("ann")),
    await site.publish(1, undefined, "--url", withUser("bob")),
    await site.publish(1, undefined, "--check-auth", `ann:${password}`),
    await site.publish(1, undefined, "--check-auth", "hunter2"),
    await site.publish(1, undefined, "--url", `http://ann:${password}@127.0.0.1`.replace("@/", "/")),
    await site.run("doctor", "--url", withUser("bob")),
  ];
  const checks = results.map(({ check, outcome }) => check ?? outcome);
  expect(checks).toEqual(["failed", "live", "failed", "live", "invalid", "invalid", "unverified"]);
  expect(results[0].message).toMatch(/HTTP status 401.*PAWL_CHECK_AUTH/);
  expect(JSON.stringify([results, site.journal()])).not.toMatch(/hunter2|Basic /);
});

test("the password follows a redirect within the site, and not one to another", async () => {
  const site = await publishedSite();
  const seen = [];
  const other = await listen(
    createServer(({ url, headers }, response) => {
      if (url === "/") response.writeHead(302, { location: "/inner" });
      else if (url === "/inner") seen.push(headers.authorization);
      response.end();
    }),
  );
  const front = await serve(`return 302 http://127.0.0.1:${other.port}/inner;`);
  await site.check(`http://127.0.0.1:${other.port}`, "--check-auth", "ann:secret");
  await site.check(front.url, "--check-auth", "ann:secret");
  expect(seen).toEqual([`Basic ${btoa("ann:secret")}`, undefined, undefined]);
});

test("a private CA is trusted only when given, as a file or as text", async () => {
  const site = await tlsSite();
  const pem = readFileSync(site.ca, "utf8");
  expect((await site.check(site.url)).message).toMatch(/TLS failed.*--check-ca/);
  for (const ca of [site.ca, `Our CA\r\n${pem.replaceAll("\n", " \r\n")}`, btoa(pem)]) {
    expect(await site.check(site.url, "--check-ca", ca)).toMatchObject({ check: "live" });
  }
  const otherName = await site.check(site.url.replace("localhost", "127.0.0.1"), "--check-ca", site.ca);
  expect(otherName.message).toMatch(/TLS failed.*ALTNAME/);
  expect(await site.check(site.url, "--check-ca", "no certificate")).toMatchObject({ outcome: "invalid" });
});

test("a status, a closed port and a port without TLS are told apart", async () => {
  const site = await publishedSite(() => "return 502;");
  expect((await site.check(site.nginx.url)).message).toContain("HTTP status 502");
  expect((await site.check(`http://127.0.0.1:${await freePort()}`)).message).toMatch(/No connection.*ECONNREFUSED/);
  expect((await site.check(site.nginx.url.replace("http", "https"))).message).toContain("TLS failed");
});

test("a name that does not resolve is a DNS failure", async (context) => {
  needRoot(context);
  const site = await publishedSite();
  const offline = ["unshare", "--net", ...replacing("/etc/nsswitch.conf", "hosts: files dns\n")];
  const result = await pawlUnder(offline, ["verify", "--url", "http://site.invalid"], site.env);
  expect(result).toMatchObject({ outcome: "unverified", message: expect.stringMatching(/DNS.*site\.invalid/) });
});

test("a silent site or proxy ends the check", async () => {
  const site = await publishedSite();
  const { port } = await startSilentPeer();
  const direct = site.check(`http://127.0.0.1:${port}`);
  site.env.HTTPS_PROXY = `http://127.0.0.1:${port}`;
  const results = await Promise.all([direct, site.check(`https://127.0.0.1:${port}`)]);
  for (const { message } of results) expect(message).toContain("No answer in time");
});

test("a proxy is used as the variables say, and its password is never shown", async () => {
  const site = await tlsSite();
  const plain = await serve(`root ${site.path("current")};`);
  const proxy = await startProxy("ann:hunter2");
  const via = (address, url) => {
    Object.assign(site.env, { http_proxy: address, HTTPS_PROXY: address });
    return site.check(url, "--check-ca", site.ca);
  };
  const address = `ann:hunter2@127.0.0.1:${proxy.port}`;
  expect(await via(`http://${address}`, plain.url)).toMatchObject({ check: "live" });
  expect(await via(`http://${address}`, site.url)).toMatchObject({ check: "live" });
  expect(proxy.seen).toEqual(expect.arrayContaining([`GET ${plain.url}/`, `CONNECT localhost:${site.nginx.port}`]));
  // curl and git take a proxy without a scheme, so runners have them.
  expect(await via(address, site.url)).toMatchObject({ check: "live" });
  for (const url of [plain.url, site.url]) {
    const refused = await via(`http://${address.replace("ann", "bob")}`, url);
    expect(refused).toMatchObject({ check: "failed", message: expect.stringMatching(/407/) });
    expect(JSON.stringify(refused)).not.toContain("hunter2");
  }
  site.env.NO_PROXY = "localhost";
  expect(await via(`http://127.0.0.1:${await freePort()}`, site.url)).toMatchObject({ check: "live" });
});
