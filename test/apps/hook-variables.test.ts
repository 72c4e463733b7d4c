import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makeUserSite } from "../rig/users.ts";

const hostile = (name) =>
  `-v ${name} '"; touch canary; \`touch canary\` $(touch canary) %s %n \\n \\u0041 \\" \\c é 🙂 * \\`;

test("hooks get the commit, who, the reason and the changed paths, as the text that they are", async (context) => {
  needRoot(context);
  const site = await makeUserSite({ ssh: true });
  const record = `printf '%s\\0' "$PAWL_COMMIT" "$PAWL_WHO" "$PAWL_REASON" | cat - "$PAWL_CHANGES" > "told-\${0##*/}"`;
  const hooks = ["before-switch", "after-switch"];
  for (const name of hooks) site.hook(name, record);
  const expectTold = (...values) => {
    for (const name of hooks) {
      const told = readFileSync(site.path(`told-${name}`), "utf8")
        .split("\0")
        .slice(0, -1);
      expect(
        told.filter((path) => !/^pawl-\w+\.txt$/.test(path)),
        name,
      ).toEqual(values);
    }
  };
  const [commit, user, path] = ["commit", "user", "path"].map(hostile);
  const reason = `${hostile("reason")}\nnext\tline \u001b[31m \u007f \u2028 end`;

  Object.assign(site.env, { CI_COMMIT_SHA: commit, GITLAB_USER_LOGIN: user });
  await site.publish(101, { "index.html": "101", "same.css": "", [path]: "" });
  expectTold(commit, user, "", path, "index.html", "same.css");

  site.env.CI_COMMIT_SHA = "b".repeat(40);
  await site.publish(102, { "index.html": "102", "same.css": "", "new/line\n.js": "" });
  expectTold("b".repeat(40), user, "", path, "index.html", "new/line\n.js");

  expect(await site.run("rollback", "--expect", 102, `--reason=${reason}`)).toMatchObject({ outcome: "rolled-back" });
  expectTold(commit, user, reason, path, "index.html", "new/line\n.js");
  expect(existsSync(site.path("canary"))).toBe(false);
});
