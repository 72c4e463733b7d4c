import { readdirSync } from "node:fs";

/** The main component's template, from the top of the checkout. */
export const TEMPLATE = "templates/publish.yml";

/** Every component's template, from the top of the checkout, which must be the current directory. */
export function templates(): string[] {
  return readdirSync("templates").map((name: string): string => `templates/${name}`);
}

/** The path as shipped: in the user's own top-level group, which nobody else can push to. */
export const UNBOUND = "$CI_REGISTRY/$CI_PROJECT_ROOT_NAMESPACE/pawl";

const IMAGE_PATH = /(?<=default: )\S+(?=:\$PAWL_COMPONENT_SHA$)/m;

/** The default image of a template, without its tag. */
export function imagePath(template: string): string {
  const path = IMAGE_PATH.exec(template)?.[0];
  if (path === undefined) throw new Error("A template has no default image that is tagged $PAWL_COMPONENT_SHA.");
  return path;
}

export function withImagePath(template: string, path: string): string {
  return template.replace(`default: ${imagePath(template)}:`, (): string => `default: ${path}:`);
}
