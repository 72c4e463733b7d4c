import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import https from "node:https";
import { basename, join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { execa } from "execa";
import { expect } from "vitest";
import { freePort } from "./daemon.ts";
import { makeSite, scratch } from "./pawl.ts";
import { writeTree } from "./tree.ts";
import { makeCertificate } from "./web.ts";
import { startBlock } from "./web-blocks.ts";

/**
 * A root of previews, from `makeSite` or `makeUserSite`. `root.preview(name)` has the looks of a site, and shares the
 * root's `env`.
 */
export async function makePreviews(make = makeSite, options = {}) {
  const root = await make({ ...options, init: false });
  expect(await root.run("init", "--previews", "--project", "test")).toMatchObject({ outcome: "done" });
  return Object.assign(root, { preview: (name) => previewOf(root, name) });
}

function previewOf(root, name) {
  const path = (...parts) => root.path("previews", name, ...parts);
  const run = (...args) => root.run(...args, "--preview", name);
  return {
    env: root.env,
    path,
    run,
    publish: (id, tree, ...flags) => root.publish(id, tree, "--preview", name, ...flags),
    remove: (id) => run("remove", ...(id ? ["--pipeline-id", id] : [])),
    live: () => (existsSync(path("current")) ? basename(readlinkSync(path("current"))) : undefined),
    /** Undefined if the preview is not live. */
    page: () => (existsSync(path("current")) ? readFileSync(path("current/index.html"), "utf8") : undefined),
    /** All that takes space: releases, live or retired, their records, and uploads. */
    holdings: () =>
      ["releases", ".pawl/meta", ".pawl/uploads"].flatMap((dir) =>
        existsSync(path(dir)) ? readdirSync(path(dir)) : [],
      ),
    journal: () => readFileSync(path("journal.jsonl"), "utf8").trimEnd().split("\n").map(JSON.parse),
    /** As if its last publish had been that many days earlier. */
    age: (days) => writeFileSync(path("lease"), `${Number(readFileSync(path("lease"), "utf8")) - days * 86_400}\n`),
  };
}

/** bcrypt of "secret". At the cost that `caddy hash-password` sets, each try takes seconds. */
const cheapHash = "$2b$04$phdVQ6pEzkdKHq0OC2I/5u.cf0J/KDsgAMHAGva7jfj.JBcpaJcV.";

/**
 * Runs the manual's block for *.preview.example.net as it is printed, but for its port, root, certificate and password,
 * until the test ends. `env` makes pawl find those hosts on loopback, trust the certificate and give the password.
 */
export async function servePreviews({ server, text }, root) {
  const { ca } = await makeCertificate("DNS:*.preview.example.net");
  chmodSync(join(ca, "../site.key"), 0o644);
  const { stdout: hash } = await execa("openssl", ["passwd", "-6", "secret"]);
  const local = text
    .replaceAll("/srv/review", root)
    .replace(/\S+fullchain\.pem/, () => join(ca, "../site.pem"))
    .replace(/\S+privkey\.pem/, () => join(ca, "../site.key"))
    .replace(/\S+\.htpasswd/, () => join(writeTree(scratch(), { passwords: `review:${hash}\n` }), "passwords"))
    .replace("HASH", () => cheapHash);
  const plainPort = await freePort();
  const web = await startBlock(server, (port) =>
    local.replace(/\b(443|80)\b/g, (own) => (own === "80" ? plainPort : port)).replace(".net {", `.net:${port} {`),
  );
  const resolver = `const dns = require("node:dns"), { lookup } = dns;
    dns.lookup = (_, ...rest) => lookup("127.0.0.1", ...rest);`;
  const preload = join(writeTree(scratch(), { "resolver.cjs": resolver }), "resolver.cjs");
  return {
    url: `https://$PAWL_PREVIEW.preview.example.net:${web.port}`,
    env: {
      NODE_OPTIONS: `--require ${preload}`,
      PAWL_CHECK_CA: ca,
      PAWL_CHECK_AUTH: "review:secret",
      PAWL_CHECK_TIMEOUT: "0",
    },
    async get(name, path = "/", auth = "review:secret") {
      const tls = { ca: readFileSync(ca), servername: "any.preview.example.net", agent: false };
      const headers = { host: `${name}.preview.example.net` };
      const request = https.get({ host: "127.0.0.1", port: web.port, path, auth, headers, ...tls });
      const [response] = await once(request, "response");
      return { status: response.statusCode, robots: response.headers["x-robots-tag"], body: await textOf(response) };
    },
  };
}
