// Splits the program at each import(), and at each require() of a package, so that a command parses only what it runs.
import { basename } from "node:path";
import { type BuildOptions, build, type OnResolveArgs, type Plugin, type PluginBuild, transform } from "esbuild";

/** CommonJS modules, by the names that they require each other by. */
export type Parts = Record<string, string>;

export const outputOptions = { minify: true, platform: "node", target: "node20.19" } as const;

export async function buildParts(main: string, define: Record<string, string>): Promise<Parts> {
  const common = { ...outputOptions, bundle: true, write: false, outdir: "parts" } satisfies BuildOptions;
  const required = new Map<string, string>();
  // esbuild splits only ES modules, and Node runs those only from files.
  const program = await build({
    ...common,
    entryPoints: [main],
    format: "esm",
    splitting: true,
    define,
    plugins: [leaveOutRequired(required)],
  });
  const parts: Parts = {};
  for (const { path, text } of program.outputFiles) parts[`./${basename(path)}`] = await toCommonJs(text);
  for (const [name, absWorkingDir] of [...required].sort()) {
    const library = await build({ ...common, entryPoints: [name], absWorkingDir, format: "cjs" });
    parts[name] = library.outputFiles.map(({ text }): string => text).join("");
  }
  return parts;
}

/** Notes each package that pawl's own code requires, with the directory that it is found from. */
function leaveOutRequired(required: Map<string, string>): Plugin {
  return {
    name: "leave-out-required",
    setup({ onResolve }: PluginBuild): void {
      onResolve({ filter: /^[^.:]+$/ }, ({ kind, path, importer, resolveDir }: OnResolveArgs) => {
        if (kind !== "require-call" || !importer.endsWith(".ts")) return undefined;
        required.set(path, resolveDir);
        return { external: true };
      });
    },
  };
}

async function toCommonJs(source: string): Promise<string> {
  const { code } = await transform(source, {
    ...outputOptions,
    format: "cjs",
    banner: '"use strict";',
    supported: { "dynamic-import": false },
  });
  return code;
}
