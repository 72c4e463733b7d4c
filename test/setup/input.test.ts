import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { findProject } from "../../src/gitlab/project.ts";
import { resolveAddress } from "../../src/setup/address.ts";
import { mergeHostLines } from "../../src/setup/host-keys.ts";
import { describeJumpVariable, includeFor } from "../../src/setup/instructions.ts";
import { startGitlabApi } from "../rig/gitlab-api.ts";
import { inCheckout } from "../rig/gitlab-ci-local.ts";
import { TOKEN } from "../rig/gitlab-project-api.ts";
import { pawl } from "../rig/pawl.ts";

// Nothing listens there, so a check that came too late would end as `failed`.
const target = ["--target", "ssh://deploy@127.0.0.1:1/srv/site"];
const url = ["--url", "https://example.com"];
const previews = ["--previews", "--url", "https://$PAWL_PREVIEW.example.com"];

test.each([
  ["--url is missing", target],
  ["a local path", ["--target", "/srv/site", ...url]],
  ["Name an ordinary user", ["--target", "ssh://root@127.0.0.1:1/srv/site", ...url]],
  ["the same user and server", [...target, "--target", "ssh://deploy@127.0.0.1:1/srv/other", ...url]],
  ["names the GitLab environment", [...target, ...url, "--stream", "prod*"]],
  ["names no project", [...target, ...url, "--gitlab", "http://127.0.0.1:1/my-group"]],
  ["an address to clone from", [...target, ...url, "--gitlab", "git@127.0.0.1:my-group/site.git"]],
  ["an address to clone from", [...target, ...url, "--gitlab", "ssh://git@127.0.0.1:1/my-group/site.git"]],
  ["single quotes", [...target, "--previews", "--url", "https://.preview.example.com"]],
  ["no place for the preview's name", [...target, "--previews", "--url", "https://preview.example.com"]],
  ["name once", [...target, "--previews", "--url", "https://example.com/?name=$PAWL_PREVIEW"]],
  ["covers only the first part", [...target, "--previews", "--url", "https://www.$PAWL_PREVIEW.example.com"]],
  ["no host name", [...target, "--url", "https://a;b.example.com"]],
  ["must be static or php", [...target, ...url, "--serve", "nginx"]],
  ["Give --serve static", [...target, ...previews, "--serve", " PHP "]],
  ["--public is for previews", [...target, ...url, "--public"]],
  ["needs the project", [...target, ...previews]],
  ["Copy the token again", [...target, ...url, "--gitlab", "http://127.0.0.1:1/a/b"], { GITLAB_TOKEN: "glpat secret" }],
])("before any login, setup says: %s", async (words, flags, env) => {
  const result = await pawl(["setup", ...flags], { env });
  expect(result).toMatchObject({ outcome: "invalid", message: expect.stringContaining(words) });
  expect(result.stderr).not.toContain("secret");
});

test("a project is found by any of its addresses, on a GitLab below a path too", async () => {
  const { origin, project } = await startGitlabApi();
  for (const home of ["", "/tools/gitlab"]) {
    project.home = home;
    for (const end of ["", "/", ".git", "/-/pipelines?page=2"]) {
      const found = await findProject(`${origin}${home}/my-group/site${end}`, TOKEN);
      expect(found.binding).toBe("gitlab.example.com/42");
    }
    await expect(findProject(`${origin}${home}/my-group/sub/none`, TOKEN)).rejects.toMatchObject({
      reason: "404 Project Not Found",
    });
  }
});

test("a jump host may be an address", async () => {
  const { jump } = await resolveAddress({ name: "127.0.0.2" }, "hop@127.0.0.3:2222");
  expect(jump).toMatchObject({ user: "hop", name: "127.0.0.3", port: 2222 });
});

test("a server that was installed anew loses its old host key, and the others keep theirs", () => {
  const old = ["a ssh-ed25519 AAAAold", "[a]:2222 ssh-ed25519 AAAAport", "b ssh-ed25519 AAAAsame comment"];
  expect(mergeHostLines(old, ["a ssh-ed25519 AAAAnew", "b ssh-ed25519 AAAAsame"])).toEqual([
    ...old.slice(1),
    "a ssh-ed25519 AAAAnew",
  ]);
});

test.each(["publish", "preview"])("the include names only inputs that the component %s has", (component) => {
  vi.stubGlobal("VERSION", "2.0.0");
  const machine = { target: "a@b:/c", address: { jump: { user: "hop", name: "gate", port: 22 } } };
  const options = {
    previews: component === "preview",
    url: "https://example.com",
    checkPath: "up",
    webRoot: "public",
    stream: "staging",
  };
  const { inputs } = parse(includeFor([machine], "my-group", options)).include[0];
  const [header] = parseAllDocuments(readFileSync(inCheckout(`templates/${component}.yml`), "utf8"));
  expect(Object.keys(header.toJS().spec.inputs)).toEqual(expect.arrayContaining(Object.keys(inputs)));
  expect(inputs.jump ?? describeJumpVariable(machine, options)).toContain("hop@gate");
});
