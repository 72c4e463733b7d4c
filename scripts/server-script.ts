// Makes the server script from src/server, in the two parts that it travels in.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

/** Each is gzipped, and in base64. */
export interface PackedScript {
  id: string;
  /** All that it takes to greet and to answer a survey. It fits into TCP's first window. */
  head: string;
  /** The other functions. The whole script is the head with these before its last step, `main`. */
  rest: string;
}

// A function on one line, or from its first line to its closing bracket in the first column.
const definition: RegExp = /^(\w+)\(\) (?:\{ .*\}.*|[{(]\n(?:.*\n)*?[})].*)\n/gm;
// The script calls these only once it has loaded its rest.
const entriesToRest: RegExp =
  /^(serve_(?!survey$|request$)\w+|keep_up|ever_published|remove_upload|set_aside_superusers_files|measure_room|send_past|send_repair_facts|make_preview)$/;

export function packServerScript(main: string): PackedScript {
  const unnamed = joinSources(main);
  const id = hash("sha256", unnamed).slice(0, 16);
  const script = unnamed.replace("script_id=unbuilt", `script_id=${id}`);
  const inHead = reachable(script);
  const rest: string[] = [];
  const head = script.replace(definition, (text: string, name: string): string => {
    if (inHead.has(name)) return text;
    rest.push(text);
    return "";
  });
  return { id, head: pack(head), rest: pack(rest.join("")) };
}

/** With each `source` line replaced by its file, and no comments. */
export function joinSources(main: string): string {
  const read = (path: string): string => readFileSync(path, "utf8");
  return read(main)
    .replace(/^source (.+)$/gm, (_line: string, file: string): string => read(join(dirname(main), file)))
    .replace(/^ *(#(?!!).*)?\n/gm, "");
}

/** The functions that the script's top level names, those that they name, and so on. */
function reachable(script: string): Set<string> {
  const bodies = new Map(
    Array.from(script.matchAll(definition), ([text, name = ""]): [string, string] => [name, text]),
  );
  const found = new Set<string>();
  const visit = (text: string): void => {
    for (const [word] of text.matchAll(/(?<![\w$[.-])\w+(?![\w=\]-])/g)) {
      const body = bodies.get(word);
      if (body === undefined || found.has(word) || entriesToRest.test(word)) continue;
      found.add(word);
      visit(body);
    }
  };
  visit(script.replace(definition, ""));
  return found;
}

function pack(text: string): string {
  return gzipSync(text.replace(/^ +/gm, ""), { level: 9 }).toString("base64");
}
