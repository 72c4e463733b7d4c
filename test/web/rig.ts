import { addressOf, anyPreview } from "../../src/web/address.ts";
import { caddyBlock } from "../../src/web/caddy.ts";
import { nginxBlock } from "../../src/web/nginx.ts";
import { makePreviews } from "../rig/previews.ts";
import { makeUserSite } from "../rig/users.ts";
import { ask, startBlock } from "../rig/web-blocks.ts";

export const builders = { nginx: nginxBlock, caddy: caddyBlock };

export const servers = Object.keys(builders);

/** A block for a URL, in which $PAWL_PREVIEW makes it one for previews. */
export function blockFor(url, rest) {
  const own = url.replace("$PAWL_PREVIEW", anyPreview);
  return { kind: "static", address: addressOf(new URL(own), own !== url), ...rest };
}

/**
 * An ordinary user's site, or preview, behind the block for `url`, which has PORT for its port. `get` asks for a path
 * below that URL, and `publish` puts a tree into the web root. `owners` is the text of the owner's file in nginx.
 */
export async function serveAt(server, url, { webRoot, owners = "", ...rest } = {}) {
  const isPreview = url.includes("$PAWL_PREVIEW");
  const root = await (isPreview ? makePreviews(makeUserSite) : makeUserSite());
  const site = isPreview ? root.preview("mr-1") : root;
  const web = await startBlock(server, (port) =>
    builders[server](blockFor(url.replace("PORT", port), { root: root.root, webRoot, ...rest })).replace(
      /include \/etc\/nginx\/pawl.*/,
      () => owners,
    ),
  );
  const base = new URL(url.replace("PORT", web.port).replace("$PAWL_PREVIEW", "mr-1"));
  const prefix = base.pathname.replace(/\/$/, "");
  const inWebRoot = (tree) => Object.entries(tree).map(([path, content]) => [`${webRoot}/${path}`, content]);
  return {
    site,
    web,
    base,
    prefix,
    get: (path, options) => ask(web, prefix + path, { host: base.hostname, ...options }),
    async publish(id, tree, ...flags) {
      const result = await (webRoot
        ? site.publish(id, Object.fromEntries(inWebRoot(tree)), "--web-root", webRoot, ...flags)
        : site.publish(id, tree, ...flags));
      if (result.outcome !== "accepted") throw new Error(result.stderr);
      return result;
    },
  };
}
