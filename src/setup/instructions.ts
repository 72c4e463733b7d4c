// What setup prints for the user to paste.
import { caddyPreviewBlock, nginxPreviewBlock } from "../base/preview-blocks.ts";
import { previewDomain, workflowRules } from "../base/previews.ts";
import { quote } from "../base/text.ts";
import { caddyBlock, nginxBlock } from "../base/web-blocks.ts";
import { loginOf } from "./address.ts";
import type { Machine } from "./machine.ts";
import { environmentOf, scopeOf, type Wishes } from "./wishes.ts";

export interface WebBlock {
  server: "nginx" | "caddy";
  text: string;
}

/** Caddy's if the server has only that. Throws for a root that cannot stand in one. */
export function webBlockFor({ programs, root }: Machine, { site, url, previews }: Wishes): WebBlock {
  const server = programs.includes("caddy") && !programs.includes("nginx") ? "caddy" : "nginx";
  const { protocol, host, hostname, port } = site.base;
  const isHttps = protocol === "https:";
  if (previews) {
    const block = server === "caddy" ? caddyPreviewBlock : nginxPreviewBlock;
    return { server, text: block(previewDomain(url), root, isHttps) };
  }
  if (server === "caddy") return { server, text: caddyBlock(isHttps ? host : `http://${host}`, root) };
  return { server, text: nginxBlock(hostname, root, Number((!isHttps && port) || 80)) };
}

/** What the server lacks to show the site, besides the block. */
export function webNotes(machine: Machine, wishes: Wishes): string[] {
  const { programs, webGroup, root, user, place } = machine;
  const { protocol, hostname, pathname } = wishes.site.base;
  const has = (...names: string[]): boolean => names.some((name: string): boolean => programs.includes(name));
  const needsCertificate = protocol === "https:" && !wishes.previews && webBlockFor(machine, wishes).server === "nginx";
  const open = place.parents.find(
    ({ owner, mode }): boolean => !["root", user].includes(owner) || (mode & 0o1002) === 0o002,
  );
  const notes = [
    !has("nginx", "caddy", "apache2", "httpd") && "There is no web server. On Debian or Ubuntu: apt-get install nginx",
    !has("nginx", "caddy") &&
      has("apache2", "httpd") &&
      "For Apache, give DocumentRoot the path that the block has as its root.",
    !webGroup &&
      !wishes.previews &&
      "The web server has no group yet. If the site writes files, run setup again once it has.",
    needsCertificate &&
      `The block is for HTTP. Then add a certificate, for example with: certbot --nginx -d ${hostname}`,
    pathname !== "/" && `The block serves the whole host. Change it to serve only ${quote(pathname)}.`,
    open &&
      `Users other than root and ${user} can change ${quote(open.path)}, and so replace ${quote(root)}. Give it to root.`,
  ];
  return notes.filter((note): note is string => Boolean(note));
}

export function includeFor(machines: readonly Machine[], group: string | undefined, wishes: Wishes): string {
  const { previews, url, checkPath } = wishes;
  const targets = machines.map(({ target }): string => scalar(literal(target)));
  const jump = previews ? undefined : machines[0]?.address.jump;
  const inputs = {
    target:
      targets.length === 1 ? targets[0] : targets.map((target: string): string => `\n        - ${target}`).join(""),
    url: scalar(previews ? url : literal(url)),
    environment: previews || environmentOf(wishes) === "production" ? undefined : scalar(environmentOf(wishes)),
    jump: jump && scalar(loginOf(jump)),
    check_path: checkPath && scalar(literal(checkPath)),
  };
  const rows = Object.entries(inputs).flatMap(([name, value]): string[] =>
    value ? [`      ${name}:${value.startsWith("\n") ? "" : " "}${value}\n`] : [],
  );
  const component = `${group ?? "$CI_PROJECT_ROOT_NAMESPACE"}/pawl/${previews ? "preview" : "publish"}@${VERSION.split(".")[0]}`;
  const include = `include:\n  - component: ${scalar(`$CI_SERVER_FQDN/${component}`)}\n    inputs:\n${rows.join("")}`;
  return previews ? `${workflowRules}\n${include}` : include;
}

/** The previews' component has no input for it. */
export function describeJumpVariable({ address: { jump } }: Machine, wishes: Wishes): string | undefined {
  if (!wishes.previews || !jump) return undefined;
  return `Add the variable PAWL_JUMP, not protected, in scope ${scopeOf(wishes)}: ${loginOf(jump)}`;
}

/** GitLab expands variables in an input. */
function literal(text: string): string {
  return text.replaceAll("$", "$$$$");
}

/** Bare only where YAML cannot take it for anything but that text. */
function scalar(text: string): string {
  const isBare = /^[A-Za-z$][\w$@:/.-]*[\w/]$/.test(text) && !/^(true|false|yes|no|on|off|null)$/i.test(text);
  return isBare ? text : JSON.stringify(text);
}
