import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startCaddyWith } from "./caddy.ts";
import { startNginxWith } from "./nginx.ts";

/** The nginx and Caddy blocks of a page of the manual, each with its `heading`, `server` and `text`. */
export function webBlocksOf(page = "docs/web-server.md") {
  const sections = readFileSync(join(import.meta.dirname, "../..", page), "utf8").split(/^## /m);
  return sections.flatMap((section) =>
    Array.from(section.matchAll(/^```(nginx|caddy)\w*\n(.*?)^```/gms), ([, server, text]) => ({
      heading: section.split("\n")[0],
      server,
      text,
    })),
  );
}

/** The manual's block under a heading, for "nginx" or "caddy". */
export function webBlock(heading, server) {
  return webBlocksOf().find((block) => block.heading === heading && block.server === server);
}

/**
 * Runs a block as it is printed, but for its host, port, root and PHP's socket, in front of a site from `makeSite` or
 * `makeUserSite`, until the test ends. It turns the site's check on, for one try.
 */
export async function serveBlock({ server, text }, site, { socket } = {}) {
  const local = text.replaceAll("/srv/site", site.root).replaceAll("/run/php/php-fpm.sock", socket);
  const web = await (server === "nginx"
    ? startNginxWith((port) =>
        local.replace("listen 80", `listen 127.0.0.1:${port}`).replace("example.com", "127.0.0.1"),
      )
    : startCaddyWith((port) => local.replace("example.com", `http://127.0.0.1:${port}`)));
  onTestFinished(web.stop);
  Object.assign(site.env, { PAWL_NO_CHECK: "", PAWL_URL: web.url, PAWL_CHECK_TIMEOUT: "0" });
  return web;
}
