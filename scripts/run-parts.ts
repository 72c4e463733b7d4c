// The top level of dist/pawl.cjs. The parts stand in it as strings, which Node passes over much faster than code.
import { compileFunction } from "node:vm";
import type { Parts } from "./parts.ts";

declare const PARTS: Parts;

interface Module {
  exports: unknown;
}

const modules: Map<string, Module> = new Map();

load("./main.js");

function load(name: string): unknown {
  const source = PARTS[name];
  if (source === undefined) return require(name);
  let part = modules.get(name);
  if (!part) {
    part = { exports: {} };
    modules.set(name, part);
    compileFunction(source, ["module", "exports", "require"], { filename: name })(part, part.exports, load);
  }
  return part.exports;
}
