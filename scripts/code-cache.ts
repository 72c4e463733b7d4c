// ssh cannot start until Node has parsed the bundle. So the code and V8's bytecode for it stand in two comment lines,
// which Node skips quickly, and a short loader runs them. Another version of V8 ignores the bytecode, and parses.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

const loader: string = `#!/usr/bin/env node
const lines = require("node:fs").readFileSync(__filename, "latin1").split("\\n");
const [code, bytecode] = lines.filter((line) => line.startsWith("//>")).map((line) => line.slice(3));
const script = new (require("node:vm").Script)(code, { filename: "pawl", cachedData: Buffer.from(bytecode, "base64") });
script.runInThisContext()(module, exports, require, __filename, __dirname);
`;

// V8 has bytecode only for the functions that have run. With no PATH, the last command finds no ssh.
const publish: string[] = ["publish", "site", "--no-check", "--pipeline-id", "1"];
const rehearsals: [args: string[], path: string | undefined][] = [
  [["init", "--target", "./root", "--project", "build", "--generation", "0"], process.env.PATH],
  [[...publish, "--target", "./root"], process.env.PATH],
  [[...publish, "--target", "nowhere.invalid:/root"], "/nonexistent"],
];

/** Turns one line of CommonJS into a program. */
export async function withCodeCache(line: string): Promise<string> {
  if (/[^ -~\t]/.test(line)) throw new Error("The bundle is not one line of ASCII.");
  const code = `(function(module,exports,require,__filename,__dirname){${line}})`;
  const programWith = (bytecode: Buffer): string => `${loader}//>${code}\n//>${bytecode.toString("base64")}\n`;
  const cwd = mkdtempSync(join(tmpdir(), "pawl-build-"));
  const saving = 'process.on("exit", () => require("node:fs").writeFileSync("bytecode", script.createCachedData()));';
  try {
    mkdirSync(join(cwd, "site"));
    writeFileSync(join(cwd, "site/index.html"), "<p>A page</p>".repeat(1000));
    let bytecode: Buffer = Buffer.alloc(0);
    for (const [args, PATH] of rehearsals) {
      writeFileSync(join(cwd, "pawl.cjs"), programWith(bytecode) + saving);
      await execa(process.execPath, ["pawl.cjs", ...args], { cwd, env: { PATH }, extendEnv: false, reject: false });
      bytecode = readFileSync(join(cwd, "bytecode"));
    }
    return programWith(bytecode);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
