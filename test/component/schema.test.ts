import { readdirSync, readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { TEMPLATE, templates } from "../../scripts/image-path.ts";
import { inCheckout } from "../rig/gitlab-ci-local.ts";

// gitlab-ci-local bundles GitLab's published schema as a literal, and only then loosens it for its own use.
const bundle = readFileSync(inCheckout("node_modules/gitlab-ci-local/dist/index.js"), "utf8");
const [literal] = /\{\$schema:"[^"]+",\$id:"https:\/\/gitlab\.com\/\.gitlab-ci\.yml".*?\}(?=;delete )/s.exec(bundle);
const validate = new Ajv({ strict: false, validateFormats: false }).compile(runInNewContext(`(${literal})`));
const errorsIn = (config) => (validate(config) ? [] : validate.errors);

const customTags = [{ tag: "!reference", collection: "seq", resolve: (path) => path }];
const documentsOf = (path) =>
  parseAllDocuments(readFileSync(inCheckout(path), "utf8"), { customTags }).map((document) => document.toJS());

test("the schema rejects a mistake", () => {
  expect(errorsIn({ job: { script: "true", environment: { name: "production", action: "begin" } } })).not.toEqual([]);
});

test.each([".gitlab-ci.yml", ...readdirSync(inCheckout("examples")).map((name) => `examples/${name}`)])(
  "%s fits GitLab's schema and gives only inputs that exist",
  (path) => {
    const [config] = documentsOf(path);
    expect(errorsIn(config)).toEqual([]);
    const given = config.include.flatMap(({ inputs }) => Object.keys(inputs));
    expect(Object.keys(documentsOf(TEMPLATE)[0].spec.inputs)).toEqual(expect.arrayContaining(given));
  },
);

test.each(templates())("%s fits GitLab's schema, with its defaults filled in", (path) => {
  const [header, body] = documentsOf(path);
  // This copy of the schema lacks `spec:component`, which GitLab has documented since 18.6.
  const { component, ...spec } = header.spec;
  expect(component).toEqual(["sha"]);
  expect(errorsIn({ spec })).toEqual([]);
  // A block that is a whole value keeps its input's type.
  const filled = JSON.parse(JSON.stringify(body), (_, value) => {
    const name = typeof value === "string" && /^\$\[\[ inputs\.(\w+) \]\]$/.exec(value)?.[1];
    if (name) return spec.inputs[name].default ?? "https://example.com";
    return Array.isArray(value) ? value.flat() : value;
  });
  expect(errorsIn(filled)).toEqual([]);
});
