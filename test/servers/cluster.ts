import { copyFileSync, readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { startFragileLink } from "../rig/fragile-link.ts";
import { makeSite } from "../rig/pawl.ts";
import { startRelay } from "../rig/relay.ts";
import { makeUserSite } from "../rig/users.ts";
import { serve } from "../rig/web.ts";

/**
 * Three servers, each with an sshd, an ordinary user and an nginx of its own, behind nginx's round robin. It is a site
 * whose target names them all. `each` gives a server's options for `makeUserSite`, and its `delay` in ms.
 */
export async function makeCluster({ each = [{}, {}, {}], init = true } = {}) {
  const servers = await Promise.all(each.map(startServer));
  const [{ sshd: first }] = servers;
  for (const { sshd, env } of servers.slice(1)) {
    copyFileSync(`${first.key}.pub`, `${sshd.key}.pub`);
    sshd.authorize();
    env.PAWL_SSH_KEY = first.key;
  }
  const upstreams = servers.map(({ nginx }) => `server 127.0.0.1:${nginx.port};`).join(" ");
  const balancer = await serve("location / { proxy_pass http://all; }", { http: `upstream all { ${upstreams} }` });
  const cluster = await makeSite({ init: false });
  Object.assign(cluster.env, {
    PAWL_TARGET: servers.map(({ target }) => target).join("\n"),
    PAWL_SSH_KEY: first.key,
    PAWL_KNOWN_HOSTS: servers.map(({ sshd }) => readFileSync(sshd.knownHosts)).join(""),
    PAWL_URL: balancer.url,
    PAWL_NO_CHECK: "",
  });
  return finishCluster(Object.assign(cluster, { balancer }), servers, init);
}

/** The same with three local roots, for what needs no network. */
export async function makeLocalCluster({ init = true } = {}) {
  const servers = await Promise.all([1, 2, 3].map(() => makeSite({ init: false })));
  const cluster = await makeSite({ init: false, env: { PAWL_TARGET: servers.map(({ root }) => root).join("\n") } });
  return finishCluster(cluster, servers, init);
}

/** Two servers. The first in the list is the one that misses things, unless the list is `reversed`. */
export async function makePair({ reversed = false, init = true, env = {} } = {}) {
  const all = await makeCluster({ each: [{}, {}], init });
  const [behind, ahead] = reversed ? all.servers.toReversed() : all.servers;
  Object.assign(all.env, { PAWL_URL: "", PAWL_NO_CHECK: "true" }, env);
  for (const server of all.servers) Object.assign(server.env, env);
  const lives = () => (reversed ? all.lives().toReversed() : all.lives());
  return { all, behind, ahead, lives };
}

async function finishCluster(cluster, servers, init) {
  if (init) expect((await cluster.run("init", "--project", "test", "--generation", 0)).outcome).toBe("done");
  return Object.assign(cluster, {
    servers,
    /** The pipeline that each server has live. */
    lives: () => servers.map((server) => Number.parseInt(server.live(), 10)),
  });
}

async function startServer({ delay, ...options }) {
  const site = await makeUserSite({ ssh: true, init: false, ...options });
  const relay = delay ? await startRelay(site.sshd.port, { roundTripMs: delay }) : undefined;
  onTestFinished(() => relay?.stop());
  const link = await startFragileLink(relay?.port ?? site.sshd.port);
  site.sshd.trustPort(link.port);
  const nginx = await serve(`root ${site.path("current")};`);
  const target = site.sshd.target(site.root, { via: link.port });
  return Object.assign(site, { link, nginx, target, name: `127.0.0.1:${link.port}` });
}

export const rowsOf = ({ servers }) => servers.map(({ outcome }) => outcome);
