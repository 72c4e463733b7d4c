import { hash } from "node:crypto";
import { chmodSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build, type OnLoadResult, type PluginBuild } from "esbuild";

const top: string = join(import.meta.dirname, "..");
const bundle: string = join(top, "dist/pawl.cjs");
const draft: string = `${bundle}.${process.pid}`;
const read = (path: string): string => readFileSync(join(top, path), "utf8");

// CommonJS starts faster than an ES module.
const common: BuildOptions = { bundle: true, minify: true, platform: "node", target: "node20.19", format: "cjs" };

const script: string = joinScript("src/server");
const scriptId: string = hash("sha256", script).slice(0, 16);
const packedScript: string = gzipSync(script.replace("script_id=unbuilt", `script_id=${scriptId}`), {
  level: 9,
}).toString("base64");

await build({
  ...common,
  entryPoints: [join(top, "src/main.ts")],
  outfile: draft,
  plugins: [{ name: "compile-late", setup: compileLate }],
  banner: { js: "#!/usr/bin/env node" },
  define: {
    PACKED_SERVER_SCRIPT: JSON.stringify(packedScript),
    SERVER_SCRIPT_ID: JSON.stringify(scriptId),
    SETUP_SCRIPT: JSON.stringify(joinScript("src/setup/bash")),
    VERSION: JSON.stringify(JSON.parse(read("package.json")).version),
  },
});
chmodSync(draft, 0o755);
renameSync(draft, bundle);

/** The script travels with every connection, so its comments and indentation stay behind. */
function joinScript(folder: string): string {
  return read(join(folder, "main.sh"))
    .replace(/^source (.+)$/gm, (_line: string, file: string): string => read(join(folder, file)))
    .replace(/^ *(#(?!!).*)?\n/gm, "")
    .replace(/^ +/gm, "");
}

/** undici and the HTML parser are most of the bundle. As strings, they are not parsed before the connection starts. */
function compileLate(plugin: PluginBuild): void {
  // Left to esbuild, a file of this package would have to stay an ES module.
  plugin.onResolve({ filter: /^\.\/content\.ts$/ }, ({ resolveDir, path }) => ({ path: join(resolveDir, path) }));
  plugin.onLoad(
    { filter: /node_modules.undici.index\.js$|src.check.content\.ts$/ },
    async ({ path }): Promise<OnLoadResult> => {
      const { outputFiles } = await build({ ...common, entryPoints: [path], write: false });
      const source = JSON.stringify(outputFiles[0]?.text);
      const load = `require("node:vm").compileFunction(${source}, ["module", "exports", "require"])`;
      return { contents: `${load}(module, exports, require("node:module").createRequire(__filename));` };
    },
  );
}
