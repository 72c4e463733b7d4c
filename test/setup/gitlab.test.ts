import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { workflowRules } from "../../src/base/previews.ts";
import { cannotRunImages } from "../rig/image.ts";
import { recordsOf } from "../rig/log.ts";
import { at, decode, useNetwork } from "./rig.ts";

const names = ["PAWL_SSH_KEY", "PAWL_KNOWN_HOSTS"];

describe.skipIf(cannotRunImages)("setup on GitLab (needs root)", () => {
  const rig = useNetwork();
  const keysOf = async (user, server = rig.vps) => (await server(`cat /home/${user}/.ssh/authorized_keys`)).stdout;
  const filesIn = ({ left }) =>
    Object.fromEntries(names.map((name) => [name, left.join("\n").match(`/\\S+/${name}`)?.[0]]));
  const handMade = (key, environment_scope) => ({ key, environment_scope, value: "theirs", variable_type: "file" });

  test("with no token it saves private files and lists the steps, and a later run keeps their key", async () => {
    const flags = ["--target", at("solo")];
    const result = await rig.setup(flags, "");
    expect(result, result.stderr).toMatchObject({ outcome: "done" });
    expect(result.left.join("\n")).toMatch(
      /production:init.*masked, protected, in scope production.*Prevent outdated/s,
    );
    const files = filesIn(result);
    const { stdout } = await rig.laptop(
      `for file in ${Object.values(files).join(" ")}; do echo $(stat -c %a $file) $(wc -l < $file); done`,
    );
    expect(stdout).toBe("600 0\n600 0");
    const init = await rig.pawl(
      ["init", "--target", at("solo"), "--project", "gitlab.example.com/42", "--generation", 0],
      files,
    );
    expect(init).toMatchObject({ outcome: "done" });

    for (const key of names) {
      const { stdout: value } = await rig.laptop(`cat ${files[key]} && rm ${files[key]}`);
      rig.project.variables.push({ key, value, environment_scope: "production", hidden: key === "PAWL_SSH_KEY" });
    }
    // A key that the user has added itself, however like setup's its line is, must reach no other account.
    const keys = await keysOf("solo");
    const forged = keys.replace(/AAAA\S+/, "AAAAforged");
    await rig.vps("cat >> /home/solo/.ssh/authorized_keys", { input: `${forged}\n` });
    expect(await rig.setup([...flags, "--target", at("twin")], "")).toMatchObject({ outcome: "done" });
    expect((await keysOf("twin")).match(/AAAA\S+/g)).toEqual(keys.match(/AAAA\S+/g));
    expect(await rig.setup(flags)).toMatchObject({ outcome: "done", left: [] });
    expect([await keysOf("solo"), rig.project.writes]).toEqual([`${keys}\n${forged}`, ["PUT "]]);
  });

  test("a token that lacks rights gets the other steps done, and a better one finishes with the same key", async () => {
    const flags = ["--target", at("team")];
    for (const [token, words] of [
      ["glpat-expired", /status 401.*expired/],
      ["glpat-of-a-developer", /403 Forbidden.*Maintainer/],
      ["glpat-that-only-reads", /higher privileges.*scope api/],
    ]) {
      const result = await rig.setup(flags, token);
      expect(result, result.stderr).toMatchObject({ outcome: "refused", include: expect.stringContaining(at("team")) });
      expect(result.left.find((step) => step.includes("PAWL_SSH_KEY"))).toMatch(words);
      expect(JSON.stringify(result)).not.toContain(token);
    }
    expect(rig.project.writes).toEqual([]);

    rig.project.denied.push("PUT ");
    const partly = await rig.setup(flags);
    expect(partly).toMatchObject({ outcome: "refused", left: [expect.stringContaining("Prevent outdated")] });
    expect((await keysOf("team")).split("\n")).toHaveLength(1);
    expect(await rig.publish("production", at("team"), 1)).toMatchObject({ outcome: "accepted" });
  });

  test("each environment has its own variables, and none is shadowed unasked or replaced", async () => {
    const filler = Array.from({ length: 120 }, (_, index) => handMade(`OTHER_${index}`, "*"));
    rig.project.variables.push(...filler, handMade("PAWL_SSH_KEY", "*"), handMade("PAWL_SSH_KEY", "production"));
    rig.project.groupVariables.push(handMade("PAWL_KNOWN_HOSTS", "stag*"));
    const theirs = structuredClone(rig.project.variables);
    const staging = ["--target", at("stage"), "--stream", "staging"];
    const unasked = await rig.setup(staging, "glpat-of-the-owner");
    expect(unasked.outcome, unasked.stderr).toBe("refused");
    expect(unasked.left[0]).toContain(
      "PAWL_SSH_KEY in scope * and PAWL_KNOWN_HOSTS in scope stag* of the group my-group",
    );
    const taken = await rig.setup(["--target", at("live")]);
    expect(taken).toMatchObject({
      outcome: "refused",
      left: [expect.stringMatching(/production, which setup did not make/)],
    });
    expect(rig.project.variables).toEqual(theirs);

    const { exitCode, all } = await rig.converse(staging, [/Store them\?/, "y"]);
    expect(exitCode, all).toBe(0);
    expect(rig.project.variables.slice(0, -2)).toEqual(theirs);
    expect(await rig.publish("staging", at("stage"), 1, "--stream", "staging")).toMatchObject({ outcome: "accepted" });

    expect(await rig.setup(["--target", at("stage"), "--stream", "qa"])).toMatchObject({
      outcome: "refused",
      message: expect.stringMatching(/stream "staging".*Setup changed nothing/s),
    });
    const otherRoot = await rig.setup(["--target", "stage@vps.example.com:/srv/other", "--stream", "staging"]);
    expect(otherRoot).toMatchObject({ outcome: "refused", message: expect.stringContaining("another --stream") });
  });

  test("a second server gets the same key, and its host key joins the first's", async () => {
    const second = await rig.network.rent("vps2.example.com");
    const targets = [at("pair"), at("pair", "vps2.example.com")];
    rig.project.variables.push(...names.map((name) => handMade(name, "staging")));
    await rig.setup(["--target", targets[0]]);
    const [key, first] = [rig.project.find("PAWL_SSH_KEY", "production").value, await rig.snapshot()];

    const result = await rig.setup(targets.flatMap((target) => ["--target", target]));
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [] });
    expect(parse(result.include).include[0].inputs.target).toEqual(targets);
    expect([await rig.snapshot(), await keysOf("pair", second)]).toEqual([first, await keysOf("pair")]);
    expect(rig.project.find("PAWL_SSH_KEY", "production").value).toBe(key);
    expect(decode(rig.project.find("PAWL_KNOWN_HOSTS", "production").value)).toBe(
      `vps.example.com ${rig.vps.hostKey}\nvps2.example.com ${second.hostKey}\n`,
    );
    const published = await rig.publish("production", targets[0], 1, "--target", targets[1]);
    expect(published.servers.map(({ outcome }) => outcome)).toEqual(["accepted", "accepted"]);
  });

  test("previews get a user, a key and a block of their own", async () => {
    const previews = ["--previews", "--url", "http://$PAWL_PREVIEW.preview.example.com"];
    await rig.setup(["--target", at("main")]);
    const mixed = await rig.setup([...previews, "--target", "main@vps.example.com:/srv/review"]);
    expect(mixed).toMatchObject({ outcome: "refused", message: expect.stringContaining('main owns "/srv/main"') });

    const result = await rig.setup([...previews, "--target", at("review"), "--log-format", "json"]);
    expect(result, result.stderr).toMatchObject({ outcome: "done", left: [] });
    expect(result.include).toContain(workflowRules);
    expect(parse(result.include).include).toEqual([
      { component: "$CI_SERVER_FQDN/my-group/pawl/preview@3", inputs: { target: at("review"), url: previews[2] } },
    ]);
    for (const name of names)
      expect(rig.project.find(name, "review/*")).toMatchObject({ masked: true, protected: false });
    expect((await rig.vps("id -nG review; stat -c %G /srv/review")).stdout).toBe("review\nreview");

    expect(result.blocks[0].text).toMatch(
      /server_name .*preview\\\.example\\\.com.*auth_basic .*\/srv\/review\/previews/s,
    );
    const password = rig.project.find("PAWL_CHECK_AUTH", "review/*").value;
    expect(result.message).toContain(`only now: ${password}`);
    expect(result.stderr).not.toContain(password);
    const changes = recordsOf(result.stderr).filter(({ event }) => event === "setup-change");
    expect(changes.map(({ message }) => message)).toEqual(result.steps);
    expect(await rig.publish("review/*", at("review"), 7, "--preview", "mr-12")).toMatchObject({ outcome: "accepted" });
    expect(await rig.publish("review/*", "review@vps.example.com:/srv/main", 8)).toMatchObject({ outcome: "refused" });
    expect(await rig.setup([...previews, "--target", at("review")])).toMatchObject({ outcome: "done", steps: [] });
    const site = await rig.setup(["--target", "review@vps.example.com:/srv/shop", "--stream", "shop"]);
    expect(site).toMatchObject({ outcome: "refused", message: expect.stringContaining("a root of previews") });
  });
});
