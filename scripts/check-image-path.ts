// Stops a public project's release unless every component pulls the image that this project builds.
import { readFileSync } from "node:fs";
import { imagePath, templates, UNBOUND } from "./image-path.ts";

const { CI_REGISTRY_IMAGE: built, CI_PROJECT_VISIBILITY: visibility } = process.env;
const paths: string[] = templates().map((template: string): string => imagePath(readFileSync(template, "utf8")));
const other: string | undefined = paths.find((path: string): boolean => path !== built);

if (!built) {
  console.error("CI_REGISTRY_IMAGE is not set. Turn on this project's container registry.");
  process.exitCode = 1;
} else if (other === undefined) {
  console.log(`The components pull ${built}, which this project builds.`);
} else {
  const source = other === UNBOUND ? "its image from each user's own top-level group" : other;
  console.error(`A component pulls ${source}, but this project builds ${built}.`);
  console.error(`To bind it, run "npm run bind-image -- ${built}", commit, and tag that commit.`);
  if (visibility !== "private" && visibility !== "internal") {
    console.error("A public project cannot release without that.");
    process.exitCode = 1;
  }
}
