// Which of GitLab's variables matter to one environment.
import type { Variable } from "../gitlab/project.ts";

export const names = ["PAWL_SSH_KEY", "PAWL_KNOWN_HOSTS"] as const;

/** Those two, and the previews' password. */
export type Name = (typeof names)[number] | "PAWL_CHECK_AUTH";

/** For each name, the project's variable in the scope itself, and those that the scope's jobs get without it. */
export type Stock = Record<Name, { exact: Variable | undefined; wider: Variable[] }>;

/** How setup knows a variable for its own. */
export const description: string = "Made by pawl setup.";

export function isOwn(variable: Variable | undefined): boolean {
  return variable?.description?.includes(description) ?? false;
}

export function takeStock(variables: readonly Variable[], scope: string): Stock {
  const of = (name: Name): Stock[Name] => {
    const reaching = variables.filter(({ key, environment_scope: own }) => key === name && reaches(own, scope));
    const exact = reaching.find(({ group, environment_scope: own }): boolean => !group && own === scope);
    return { exact, wider: reaching.filter((variable: Variable): boolean => variable !== exact) };
  };
  return {
    PAWL_SSH_KEY: of("PAWL_SSH_KEY"),
    PAWL_KNOWN_HOSTS: of("PAWL_KNOWN_HOSTS"),
    PAWL_CHECK_AUTH: of("PAWL_CHECK_AUTH"),
  };
}

export function describeVariable({ key, environment_scope: scope, group }: Variable): string {
  return `${key} in scope ${scope}${group ? ` of the group ${group}` : ""}`;
}

/** In a scope, * stands for any text, slashes too. */
export function reaches(pattern: string, name: string): boolean {
  const parts = pattern.split("*").map((part: string): string => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(name);
}
