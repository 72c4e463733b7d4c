import { expect } from "vitest";
import { needRoot } from "../rig/namespace.ts";
import { makeUserSite } from "../rig/users.ts";
import { serve } from "../rig/web.ts";

/**
 * An ordinary user's root, where `first` is live, behind an nginx whose root is `served`. `settings` is the rest of its
 * block. `publishNext` publishes under --rollback-unverified.
 */
export async function makeLiveSite(context, { settings = "", served = "", first, firstFlags = [] } = {}) {
  needRoot(context);
  const site = await makeUserSite();
  const { release: before } = await site.publish(1, first, ...firstFlags);
  const text = typeof settings === "function" ? settings(site) : settings;
  const nginx = await serve(`root ${site.path("current", served)}; ${text}`);
  Object.assign(site.env, { PAWL_NO_CHECK: "", PAWL_URL: nginx.url, PAWL_CHECK_TIMEOUT: "0" });
  const publishNext = (tree, ...flags) => site.publish(2, tree, "--rollback-unverified", ...flags);
  return { ...site, nginx, before, publishNext };
}

export function expectRolledBack(site, result, cause) {
  expect(result).toMatchObject({ outcome: "unverified", check: "failed", message: expect.stringMatching(cause) });
  expect(site.live(), result.message).toBe(site.before);
}

export function expectLeftLive(site, result, cause) {
  expect(result).toMatchObject({ outcome: "unverified", check: "failed", message: expect.stringMatching(cause) });
  expect(result.message).toContain("It was not rolled back");
  expect(site.live()).toBe(result.release);
}

export function expectWarning(_site, result, cause) {
  expect(result, result.message).toMatchObject({ outcome: "accepted", check: "live" });
  expect(result.message.slice(result.message.indexOf("\nwarning: "))).toMatch(cause);
}

export function expectQuiet(_site, result) {
  expect(result, result.message).toMatchObject({ outcome: "accepted", check: "live" });
  expect(result.message).not.toContain("warning");
}
