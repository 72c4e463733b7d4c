import { invalid } from "../base/outcome.ts";
import { quote, shellWord } from "../base/text.ts";

/** Refuses a shared or writable path that was meant to be expanded. Brackets pass, for names such as `app/[id]`. */
export function requirePlainPath(path: string, source: string): void {
  const mistake = mistakeIn(path);
  if (mistake) throw invalid(`${source} ${quote(path)} ${mistake}\n${adviseJsonList(path)}`);
}

export function adviseJsonList(name: string): string {
  return `If it is one name, give it as a JSON list: ${shellWord(JSON.stringify([name]))}`;
}

function mistakeIn(path: string): string | undefined {
  const variable = /\$(\{[^}]*\}|\([^)]*\)|[a-z_]\w*)|%(?![\da-f]{2})[a-z_]\w+%/i.exec(path)?.[0];
  if (variable) return `holds the variable ${quote(variable)}, which nothing has expanded.\nGive its value.`;
  if (path.startsWith("#")) return "looks like a comment.\nTake it away.";
  if (path.startsWith("~")) {
    const inside = path.replace(/^~[^/]*\/*/, "");
    return `starts at a home directory, but must be a path inside the release.\n${advise(inside)}`;
  }
  if (/[{}]/.test(path)) return `is a pattern, but must be a path.\n${advise("")}`;
  if (/[*?]/.test(path)) {
    const directory = path.replace(/(^|\/)[^/]*[*?].*/s, "");
    return `is a pattern, but must be a path. A directory counts with all that is in it.\n${advise(directory)}`;
  }
  return path.includes("\\") ? `has a backslash.\n${advise(path.replaceAll("\\", "/"))}` : undefined;
}

function advise(meant: string): string {
  return /^\.?$/.test(meant) ? "Name each path, relative to the build." : `If you mean ${quote(meant)}, give that.`;
}
