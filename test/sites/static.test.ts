import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sampleOf } from "../rig/breadth.ts";
import { useBrowser } from "../rig/browser.ts";
import { cannotRunImages } from "../rig/image.ts";
import { buildSite, tools } from "../rig/real-sites.ts";
import { makeUserSite } from "../rig/users.ts";
import { serveBlock, webBlock } from "../rig/web-blocks.ts";

const pages = { About: "/about", Blog: "/blog", Post: "/blog/post", Home: "/" };
const patiently = { timeout: 30_000 };

async function expectPage(tab, title) {
  await expect.poll(() => tab.textContent("h1"), patiently).toBe(title);
  await tab.waitForLoadState();
  expect(await tab.$eval("h1", (heading) => getComputedStyle(heading).color)).toBe("rgb(0, 128, 0)");
}

/** Presses the button, which the page's script enables. Gives the faults so far, or else what the lazy chunk says. */
async function loadChunk(tab) {
  await tab.click("button");
  const result = async () => tab.faults.join("\n") || (await tab.textContent("output"));
  await expect.poll(result, patiently).not.toBe("");
  return result();
}

function expectGreen(result, outcome) {
  expect(result, result.stderr).toMatchObject({ outcome, check: "live", exitCode: 0 });
  expect(result.stderr + result.message).not.toMatch(/warning/i);
}

describe.skipIf(cannotRunImages)("real sites in a browser (needs root)", () => {
  const open = useBrowser();

  describe.each(sampleOf(Object.keys(tools), /vite|hugo/))("%s", (tool) => {
    let builds = null;
    beforeAll(async () => {
      builds = await buildSite(tool, [1, 2, 3]);
    }, 900_000);
    afterAll(() => builds?.remove());

    describe.each(["nginx", "caddy"])("behind %s", (server) => {
      async function serveSite() {
        const site = await makeUserSite({ ssh: true });
        const { url } = await serveBlock(webBlock("A static site", server), site);
        const publish = async (id) =>
          expectGreen(await site.run("publish", builds[id], "--pipeline-id", id), "accepted");
        await publish(1);
        return { site, url, publish };
      }

      test("its links, its deep links and its page for a wrong address work", async () => {
        const { url } = await serveSite();
        const tab = await open(url);
        for (const [title, path] of Object.entries(pages)) {
          await tab.click(`nav >> text=${title}`);
          await expectPage(tab, title);
          expect(tab.url().replace(/\/?$/, "/")).toBe(`${url}${path}`.replace(/\/?$/, "/"));
          expect((await tab.reload()).status(), path).toBe(200);
          await expectPage(tab, title);
          expect(await loadChunk(tab), path).toBe("Edition 1");
        }
        expect(tab.faults).toEqual([]);

        const lost = await open(`${url}/blog/no/such/page`);
        await expectPage(lost, "Not found");
        // A single-page app has no 404 page, and says so itself.
        expect(lost.faults.splice(0)).toEqual(tool === "vite" ? [] : ["404 /blog/no/such/page"]);
        expect(await loadChunk(lost)).toBe("Edition 1");
      });

      test("a tab that stays open over two publishes and a rollback loads its own release's chunks", async () => {
        const { site, url, publish } = await serveSite();
        const [overPublishes, overRollback, control] = [await open(url), await open(url), await open(url)];
        await publish(2);
        const ofSecond = await open(url);
        await publish(3);
        const ofRolledBack = await open(url);
        expect([await loadChunk(overPublishes), await loadChunk(ofSecond)]).toEqual(["Edition 1", "Edition 2"]);

        expectGreen(await site.rollback(3), "rolled-back");
        expect([await loadChunk(overRollback), await loadChunk(ofRolledBack)]).toEqual(["Edition 1", "Edition 3"]);
        expect(await loadChunk(await open(url))).toBe("Edition 2");

        // So it was neither a cache nor the live release that had those chunks.
        rmSync(site.path("earlier"), { recursive: true });
        expect(await loadChunk(control)).toMatch(/^404 \S+\.js$/m);
      });
    });
  });
});
