import { chmodSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, type OutputFile } from "esbuild";
import { withCodeCache } from "./code-cache.ts";
import { joinSources, packServerScript } from "./server-script.ts";

const top: string = join(import.meta.dirname, "..");
const bundle: string = join(top, "dist/pawl.cjs");
const draft: string = `${bundle}.${process.pid}`;

const { outputFiles } = await build({
  entryPoints: [join(top, "src/main.ts")],
  outfile: bundle,
  write: false,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  format: "cjs",
  // These two keep the code on one line.
  supported: { "template-literal": false },
  legalComments: "external",
  define: {
    SERVER_SCRIPT: JSON.stringify(packServerScript(join(top, "src/server/main.sh"))),
    SETUP_SCRIPT: JSON.stringify(joinSources(join(top, "src/setup/bash/main.sh"))),
    VERSION: JSON.stringify(JSON.parse(readFileSync(join(top, "package.json"), "utf8")).version),
  },
});
const textOf = (ending: string): string =>
  outputFiles.find(({ path }: OutputFile): boolean => path.endsWith(ending))?.text.trim() ?? "";

mkdirSync(dirname(bundle), { recursive: true });
writeFileSync(draft, `${await withCodeCache(textOf(".cjs"))}${textOf(".LEGAL.txt").replace(/^/gm, "// ")}\n`);
chmodSync(draft, 0o755);
renameSync(draft, bundle);
