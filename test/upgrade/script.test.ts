import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOutcome, warningsOf } from "../rig/live.ts";
import { makeSite } from "../rig/pawl.ts";
import { installScript } from "../rig/raw-client.ts";
import { sshdForFile } from "../rig/shared-sshd.ts";
import { snapshot } from "../rig/snapshot.ts";

const sshd = await sshdForFile();

/** A site whose key is restricted to the script as `edit` leaves it. */
async function siteWithScript(edit) {
  sshd.authorize();
  const site = await makeSite({ sshd });
  sshd.authorize(`restrict,command="${await installScript(edit)} ${site.root}"`);
  return site;
}

const aboutScript = ({ findings }) =>
  findings.filter(({ status, text }) => status !== "ok" && /server-script/.test(text));

test("a key that still runs the script of 1.0.0 changes nothing, and is told to install the new one", async () => {
  const site = await siteWithScript(() =>
    readFileSync(join(import.meta.dirname, "../fixtures/1.0.0/server-script.txt")),
  );
  const before = await snapshot(site.root);
  for (const result of [await site.publish(1), await site.rollback(1)]) {
    expect(result).toMatchObject({ exitCode: 1, message: expect.stringContaining("server-script") });
  }
  expect(aboutScript(await site.run("doctor"))).toMatchObject([{ status: "problem" }]);
  expect(await snapshot(site.root)).toEqual(before);
});

test("another script of the same protocol works, with a warning from publish and doctor", async () => {
  const site = await siteWithScript((text) =>
    text.replace(/(script_id=['"]?)(\w)/, (_, start, first) => start + (first === "0" ? "1" : "0")),
  );
  expect(warningsOf(await expectOutcome("accepted", site.publish(1)))).toContain("server-script");
  expect(aboutScript(await expectOutcome("done", site.run("doctor")))).toMatchObject([{ status: "warning" }]);
});

test("the client's own script gives no warning", async () => {
  const site = await siteWithScript();
  expect(warningsOf(await expectOutcome("accepted", site.publish(1)))).toBe("");
  expect(aboutScript(await site.run("doctor"))).toEqual([]);
});
