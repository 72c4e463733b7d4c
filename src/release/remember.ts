import type { Tree } from "./walk.ts";

/** Makes `find` run once for each build and path, however many hints ask. */
export function remembered<Keys extends string[], Value>(
  find: (build: Tree, ...keys: Keys) => Value,
): (build: Tree, ...keys: Keys) => Value {
  const found = new WeakMap<Tree, Map<string, Value>>();
  return (build: Tree, ...keys: Keys): Value => {
    const values = found.get(build) ?? new Map<string, Value>();
    found.set(build, values);
    const key = keys.join("\0");
    if (!values.has(key)) values.set(key, find(build, ...keys));
    return values.get(key) as Value;
  };
}
