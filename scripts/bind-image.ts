// Points the components at the image of the project that publishes them.
import { readFileSync, writeFileSync } from "node:fs";
import { templates, withImagePath } from "./image-path.ts";

const DESCRIPTOR = "catalog-info.yml";
// A first part with neither a dot nor a port would be read as an account on Docker Hub.
const REGISTRY_PATH = /^(?=[^/]*[.:])[a-z\d][a-z\d.-]*(?::\d+)?\/(?<project>[a-z\d][\w.-]*(?:\/[a-z\d][\w.-]*)+)$/;

const path = process.argv[2]?.toLowerCase() ?? "";
const project = REGISTRY_PATH.exec(path)?.groups?.project;
if (project === undefined) {
  console.error("Give this project's $CI_REGISTRY_IMAGE, with the registry's host and no tag. For example:");
  console.error("  npm run bind-image -- registry.example.com/my-group/pawl");
  process.exit(2);
}
for (const template of templates()) writeFileSync(template, withImagePath(readFileSync(template, "utf8"), path));
writeFileSync(DESCRIPTOR, readFileSync(DESCRIPTOR, "utf8").replace(/(?<=project-slug: ).*/, project));
console.log(`The components now pull ${path}. Commit templates/ and ${DESCRIPTOR}.`);
