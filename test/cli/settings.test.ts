import { expect, test } from "vitest";
import { flags, variable } from "../../src/cli/flags.ts";
import { readFlag } from "../../src/cli/settings.ts";

const namesWhere = (holds) => Object.keys(flags).filter((name) => holds(flags[name]));

test.each(namesWhere((flag) => flag.repeats))("%s takes a YAML list as GitLab passes it", (name) => {
  for (const prefix of ["PAWL_", "PAWL_INPUT_"]) {
    const read = (text) => readFlag(name, {}, { [variable(name, prefix)]: text });
    expect(read('["drafts", "a/b c"]')).toEqual(read("drafts\na/b c"));
    expect(read('["drafts"]')).toEqual(["drafts"]);
  }
});

test.each([
  ['\uFEFF [" drafts ",\r\n ""]\r\n', ["drafts"]],
  ['["a,b", "*.{js,css}", "\\\\[x\\\\]"]', ["a,b", "*.{js,css}", "\\[x\\]"]],
  ['["\\#{a}", "\\\\#b"]', ["#{a}", "\\#b"]],
  ['[["a", "b"], 404, true]', ["a", "b", "404", "true"]],
  ["[]", []],
  ["[abc].js", ["[abc].js"]],
  ["[abc]", ["[abc]"]],
  ["[12].js,[ab]", ["[12].js", "[ab]"]],
  ["a - b\n-c", ["a - b", "-c"]],
])("the input %j is %j", (text, items) => {
  expect(readFlag("exclude", {}, { PAWL_INPUT_EXCLUDE: text })).toEqual(items);
});

test.each(['["a", nil]', "['a', 'b']", '["a",]', "- a\n- b", '[{"a": 1}]', "[null]"])(
  "%j is not taken for globs",
  (text) => {
    expect(() => readFlag("exclude", {}, { PAWL_EXCLUDE: text })).toThrow(
      /^PAWL_EXCLUDE (looks like a list|must be text)/,
    );
  },
);

test("an empty list is an input at its default, and a list for one value is refused", () => {
  expect(readFlag("exclude", {}, { PAWL_INPUT_EXCLUDE: "[]", PAWL_EXCLUDE: "drafts" })).toEqual(["drafts"]);
  expect(() => readFlag("webRoot", {}, { PAWL_INPUT_WEB_ROOT: '["public"]' })).toThrow("--web-root is a list");
});

test("a flag may be given twice with one value, and a secret given twice is not shown", () => {
  expect(readFlag("pipelineId", { pipelineId: ["7", " 7"] }, {})).toBe(7);
  expect(() => readFlag("pipelineId", { pipelineId: ["7", "8"] }, {})).toThrow("given twice");
  expect(() => readFlag("checkAuth", { checkAuth: ["a:hunter2", "b:hunter3"] }, {})).toThrow(/^(?!.*hunter).*twice/s);
});
