import fc from "fast-check";
import { expect, test } from "vitest";
import { OutcomeError } from "../../src/base/outcome.ts";
import { parseTarget } from "../../src/connection/target.ts";

test.for([
  ["deploy@vps.example.com:/srv/site", { user: "deploy", name: "vps.example.com" }, "/srv/site"],
  ["vps:~/site", { name: "vps" }, "~/site"],
  ["vps:www/a:b@c", { name: "vps" }, "www/a:b@c"],
  ["ann@corp.example@vps:site", { user: "ann@corp.example", name: "vps" }, "site"],
  ["deploy@[2001:db8::1]:/srv/site", { user: "deploy", name: "2001:db8::1" }, "/srv/site"],
  ["ssh://deploy@[::1]:2222/srv/my%20site", { user: "deploy", name: "::1", port: 2222 }, "/srv/my site"],
  ["ssh://vps/~/site", { name: "vps" }, "~/site"],
  ["/srv/a:b/", undefined, "/srv/a:b"],
])("%s", ([text, host, root]) => {
  expect(parseTarget(text)).toEqual({ host, root });
});

test.for([
  ["vps", "known forms"],
  ["https://vps/site", "known forms"],
  ["deploy@vps:2222:/srv/site", "a port"],
  ["deploy@2001:db8::1:/srv/site", "IPv6"],
  ["ssh://vps:70000/site", "not valid"],
  ["-oProxyCommand=x:/site", "not valid"],
  ["$USER@vps:/site", "not valid"],
  ['"deploy@vps:/srv/site"', "in quotes"],
  ["'/srv/site'", "in quotes"],
  ['deploy@vps:"/srv/my site"', "in quotes"],
  ["deploy@vps:/srv/site,", "ends in a comma"],
  ["/srv/site;", "semicolon"],
  ["deploy@vps:/srv/site # prod", "comment"],
  ["vps:", "cannot be a root"],
  ["vps:/", "cannot be a root"],
  ["vps:/srv/..", "cannot be a root"],
  ["vps:~ann/site", "cannot be a root"],
  ["ssh://vps/a%00b", "cannot be a root"],
  ["ssh://vps/100%", "stray %"],
])("%s is invalid", ([text, problem]) => {
  expect(() => parseTarget(text)).toThrow(problem);
});

test("any text is either invalid, or a target with nothing that ssh or a shell would act on", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      "ssh://",
      "vps",
      "ann@",
      ":",
      ":/",
      "/",
      "[::1]",
      "[",
      "]",
      "22",
      "~",
      "-o",
      "%",
      "%0a",
      "..",
      "$(x)",
    ),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  let remote = 0;
  const isSafe = (pieces) => {
    let target = {};
    try {
      target = parseTarget(pieces.join(""));
    } catch (error) {
      return error instanceof OutcomeError && error.outcome === "invalid";
    }
    const { name = "vps", user = "ann", port = 22 } = target.host ?? {};
    if (target.host) remote++;
    const isPlain = /^[\w:][\w.:%-]* \w[\w.@+-]*$/.test(`${name} ${user}`);
    return isPlain && port > 0 && port < 65536 && /^\P{Cc}+$/u.test(target.root);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 7 }), isSafe), { seed: 1, numRuns: 20_000 });
  expect(remote).toBeGreaterThan(50);
});
