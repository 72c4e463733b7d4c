import { describe, expect, test } from "vitest";
import { cannotRunImages } from "../rig/image.ts";
import { at } from "./rig.ts";
import { useServers } from "./serve-rig.ts";

describe.skipIf(cannotRunImages)("setup --serve on a site that is live (needs root)", { timeout: 300_000 }, () => {
  const rig = useServers();
  const url = "https://example.com";
  const run = (address, flags, token) =>
    rig.setup(["--target", at("shop"), "--stream", "shop", "--url", address, ...flags], token);
  const shop = ["200 shop", "200 shop"];

  test("it refuses what would break or expose the site, and moves it only when asked to", async () => {
    const vps = await rig.rentAnew();
    await rig.serve("shop", url, "--serve", "php", "--web-root", "public");
    await rig.ship("shop", url, 1, { "public/index.php": "shop", "log.txt": "secret" }, "--web-root", "public");
    const before = await rig.webState();
    for (const [address, flags, words] of [
      [url, ["--web-root", "."], "would make its other files public"],
      [url, ["--web-root", "public/Typo"], "no front page"],
      [url, ["--serve", "static"], "no front page for --serve static"],
      ["http://example.com", [], "give --serve too"],
      ["https://other.example.org", [], "give --serve too"],
      ["https://exmaple.com", ["--serve", "php"], "does not lead to this server"],
    ]) {
      for (const more of [["--dry-run"], []]) {
        const result = await run(address, [...flags, ...more]);
        expect(result, result.stderr).toMatchObject({ outcome: "refused", left: [expect.stringContaining(words)] });
      }
      expect([await rig.webState(), await rig.answers(url)]).toEqual([before, shop]);
    }

    await vps("certbot delete -n --cert-name example.com");
    const { left } = await run(url, []);
    await vps(`rm ${/Delete (\S+),/.exec(left[0])[1]}`);
    await rig.serve("shop", url, "--serve", "php");
    expect(await rig.answers(url)).toEqual(shop);

    await vps("sed -i 's/256m/1k/' /etc/nginx/pawl/*.conf");
    const { steps } = await rig.serve("shop", "https://other.example.org", "--serve", "php");
    expect(steps[0]).toContain("https://other.example.org, in place of https://example.com,");
    expect(await rig.answers("https://other.example.org")).toEqual(shop);
    const { status } = await rig.network.visit("https://other.example.org", { curl: ["--data", "a".repeat(2000)] });
    expect(status).toBe(413);
  });

  test("the site of a default block stays until it is adopted", async () => {
    const vps = await rig.rentAnew();
    await vps("apt-get update && apt-get install -y nginx && cd /var/www/html && rm * && cat > index.html", {
      input: 'shop<script src="a.js"></script>',
    });
    const flags = ["--project", "shop", "--serve", "static", "--adopt", "/var/www/html"];
    const waiting = await run("http://example.com", flags, "");
    expect(waiting, waiting.stderr).toMatchObject({
      outcome: "refused",
      message: expect.stringContaining("again with --generation:"),
    });
    expect((await rig.network.visit("http://example.com")).body).toMatch(/^shop/);
    const adopted = await run("http://example.com", [...flags, "--generation", 0], "");
    expect(adopted.left, adopted.stderr).toContainEqual(expect.stringContaining("single-page app"));
    const served = { body: expect.stringMatching(/^shop/), headers: { "pawl-block": "static" } };
    expect(await rig.network.visit("http://example.com")).toMatchObject(served);
  });
});
