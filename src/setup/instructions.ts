// What setup prints for the user to paste.
import { workflowRules } from "../base/previews.ts";
import { present, quote } from "../base/text.ts";
import { loginOf } from "./address.ts";
import type { Machine } from "./machine.ts";
import { environmentOf, type SetupOptions, scopeOf } from "./options.ts";

/** What puts the site at risk, or keeps it from writing, whoever serves it. */
export function rootNotes({ webGroup, root, user, place }: Machine, options: SetupOptions): string[] {
  const open = place.parents.find(
    ({ owner, mode }): boolean => !["root", user].includes(owner) || (mode & 0o1002) === 0o002,
  );
  const notes = [
    !webGroup &&
      !options.previews &&
      "The web server has no group yet. If the site writes files, run setup again once it has.",
    open &&
      `Users other than root and ${user} can change ${quote(open.path)}, and so replace ${quote(root)}. Give it to root.`,
  ];
  return present(notes);
}

export function includeFor(machines: readonly Machine[], group: string | undefined, options: SetupOptions): string {
  const { previews, url, checkPath, webRoot } = options;
  const targets = machines.map(({ target }): string => scalar(literal(target)));
  const jump = previews ? undefined : machines[0]?.address.jump;
  const inputs = {
    target:
      targets.length === 1 ? targets[0] : targets.map((target: string): string => `\n        - ${target}`).join(""),
    url: scalar(previews ? url : literal(url)),
    environment: previews || environmentOf(options) === "production" ? undefined : scalar(environmentOf(options)),
    jump: jump && scalar(loginOf(jump)),
    web_root: webRoot && scalar(literal(webRoot)),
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
export function describeJumpVariable({ address: { jump } }: Machine, options: SetupOptions): string | undefined {
  if (!options.previews || !jump) return undefined;
  return `Add the variable PAWL_JUMP, not protected, in scope ${scopeOf(options)}: ${loginOf(jump)}`;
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
