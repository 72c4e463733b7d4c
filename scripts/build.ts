import { chmodSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { buildParts, outputOptions, type Parts } from "./parts.ts";
import { joinSources, packServerScript } from "./server-script.ts";

const top: string = join(import.meta.dirname, "..");
const bundle: string = join(top, "dist/pawl.cjs");
// Renamed when whole, since tests may be running the last one.
const draft: string = `${bundle}.${process.pid}`;

const parts: Parts = await buildParts(join(top, "src/main.ts"), {
  SERVER_SCRIPT: JSON.stringify(packServerScript(join(top, "src/server/main.sh"))),
  SETUP_SCRIPT: JSON.stringify(joinSources(join(top, "src/setup/bash/main.sh"))),
  VERSION: JSON.stringify(JSON.parse(readFileSync(join(top, "package.json"), "utf8")).version),
});
await build({
  ...outputOptions,
  entryPoints: [join(top, "scripts/run-parts.ts")],
  outfile: draft,
  bundle: true,
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
  define: { PARTS: JSON.stringify(parts) },
});
chmodSync(draft, 0o755);
renameSync(draft, bundle);
