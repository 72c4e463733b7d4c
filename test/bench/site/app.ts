import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { cached, installFromNpm } from "../cache.ts";

const PACKAGES = ["mermaid@13.0.0", "monaco-editor@0.58.0", "vite@8.4.6"];
const EDITIONS = ["first", "second"];

const PAGE = `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>Diagrams</title><script type="module" src="/main.js"></script></head>
<body><div id="source" style="height: 40vh"></div><div id="diagram"></div></body>
</html>\n`;

const source = (edition) => `import mermaid from "mermaid";
import { editor } from "monaco-editor";

const pane = editor.create(document.getElementById("source"), { value: "graph LR; ${edition} --> live" });
async function draw() {
  document.getElementById("diagram").innerHTML = (await mermaid.render("drawn", pane.getValue())).svg;
}
pane.onDidChangeModelContent(draw);
draw();\n`;

/**
 * A single-page diagram editor of Monaco and Mermaid, as Vite builds it. Its editions differ by one line of source,
 * which renames the entry's bundle and every chunk that imports it.
 */
export async function buildApp(dir) {
  const built = await cached("app", [PACKAGES, PAGE, EDITIONS.map(source)], async (cwd) => {
    await installFromNpm(cwd, PACKAGES);
    writeFileSync(join(cwd, "index.html"), PAGE);
    for (const edition of EDITIONS) {
      writeFileSync(join(cwd, "main.js"), source(edition));
      await execa(join(cwd, "node_modules/.bin/vite"), ["build", "--outDir", edition], { cwd });
    }
    rmSync(join(cwd, "node_modules"), { recursive: true });
  });
  const editions = EDITIONS.map((edition) => join(built, edition));
  cpSync(editions[0], dir, { recursive: true });
  return { editions };
}
