import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { imagePath, TEMPLATE, UNBOUND } from "../../scripts/image-path.ts";
import { createProject, inCheckout, OWN_PIPELINE } from "../rig/gitlab-ci-local.ts";

const IMAGE = "registry.example.com:5050/tools/deploy/pawl";

/** A copy of this project's template, descriptor and pipeline. */
async function copyOfThisProject() {
  const files = { "catalog-info.yml": readFileSync(inCheckout("catalog-info.yml")) };
  const project = await createProject(OWN_PIPELINE, { files });
  const script = (name, args, env) =>
    execa(inCheckout("node_modules/.bin/tsx"), [inCheckout(`scripts/${name}.ts`), ...args], {
      cwd: project.dir,
      env,
      reject: false,
    });
  return {
    ...project,
    read: (path) => readFileSync(join(project.dir, path), "utf8"),
    bind: (...args) => script("bind-image", args),
    check: (visibility, image = IMAGE) =>
      script("check-image-path", [], { CI_PROJECT_VISIBILITY: visibility, CI_REGISTRY_IMAGE: image }),
  };
}

describe("the image's path", () => {
  test("a public project releases only once it is bound to that project", async () => {
    const project = await copyOfThisProject();
    const unbound = await project.check("public");
    expect(unbound.exitCode).toBe(1);
    expect(unbound.stderr).toContain(`npm run bind-image -- ${IMAGE}`);
    expect((await project.check("private")).exitCode).toBe(0);

    const before = project.read(TEMPLATE);
    await project.bind(IMAGE);
    project.write("templates/another.yml", before);
    expect((await project.check("public")).exitCode).toBe(1);
    await project.bind(IMAGE);
    for (const path of [TEMPLATE, "templates/another.yml"]) {
      expect(project.read(path)).toBe(before.replace(UNBOUND, IMAGE));
    }
    expect(parse(project.read("catalog-info.yml")).metadata.annotations).toEqual({
      "gitlab.com/project-slug": "tools/deploy/pawl",
    });
    expect((await project.check("public")).exitCode).toBe(0);
    expect((await project.check("public", "registry.example.com/fork/pawl")).exitCode).toBe(1);
    expect((await project.check("private", "")).exitCode).toBe(1);
  });

  test.each([
    [[]],
    [["my-group/tools/pawl"]],
    [["registry.example.com/pawl"]],
    [[`${IMAGE}:1`]],
    [[`https://${IMAGE}`]],
  ])("cannot be bound to %j", async (args) => {
    const project = await copyOfThisProject();
    expect((await project.bind(...args)).exitCode).toBe(2);
    expect(imagePath(project.read(TEMPLATE))).toBe(UNBOUND);
  });
});

describe("this project's pipeline", () => {
  test("releases on a version tag only, behind the check of the image's path", async () => {
    const project = await copyOfThisProject();
    const releasing = async (tag) => {
      const jobs = await project.pipeline(102, { CI_COMMIT_TAG: tag }).jobs();
      return ["check-image-path", "release"].flatMap((name) => jobs[name]?.stage ?? []);
    };
    expect(await releasing("1.2.3")).toEqual(["test", "release"]);
    expect(await releasing("nightly")).toEqual([]);
    expect(await releasing("")).toEqual([]);
  });

  test("reaches the release with no privileged runner, and tests on one that is named", async () => {
    const project = await copyOfThisProject();
    const jobs = (variables) => project.pipeline(102, { CI_COMMIT_TAG: "1.2.3", ...variables }).jobs();
    const plain = Object.entries(await jobs({})).filter(([, { when }]) => when !== "manual");
    expect(plain.map(([name]) => name)).toEqual(expect.arrayContaining(["image:build", "trial:publish", "release"]));
    expect(plain.filter(([name, { tags }]) => name === "test" || tags)).toEqual([]);
    expect((await jobs({ PRIVILEGED_RUNNER_TAG: "big" })).test.tags).toEqual(["$PRIVILEGED_RUNNER_TAG"]);
  });

  test("builds on the Dockerfile's base", () => {
    const { IMAGE_BASE } = parse(OWN_PIPELINE, { logLevel: "error" }).variables;
    expect(readFileSync(inCheckout("Dockerfile"), "utf8")).toContain(`ARG BASE_IMAGE=${IMAGE_BASE}\n`);
  });
});
