import { chmodSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { joinSources, packServerScript } from "./server-script.ts";

const top: string = join(import.meta.dirname, "..");
const bundle: string = join(top, "dist/pawl.cjs");
// Renamed when whole, since tests may be running the last one.
const draft: string = `${bundle}.${process.pid}`;

await build({
  entryPoints: [join(top, "src/main.ts")],
  outfile: draft,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
  define: {
    SERVER_SCRIPT: JSON.stringify(packServerScript(join(top, "src/server/main.sh"))),
    SETUP_SCRIPT: JSON.stringify(joinSources(join(top, "src/setup/bash/main.sh"))),
    VERSION: JSON.stringify(JSON.parse(readFileSync(join(top, "package.json"), "utf8")).version),
  },
});
chmodSync(draft, 0o755);
renameSync(draft, bundle);
