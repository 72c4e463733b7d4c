import { execa } from "execa";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";

/**
 * The Chromium that is on PATH, for the tests of a file. Gives a function that opens a URL in a tab with no cache,
 * until the test ends. A tab is Playwright's page, with `faults`: each failed request and each error of its scripts.
 */
export function useBrowser() {
  let browser = null;
  beforeAll(async () => {
    const { stdout: executablePath } = await execa("sh", ["-c", "command -v chromium"]);
    const quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
    const loopbackOnly = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    browser = await chromium.launch({ executablePath, args: [...quiet, ...loopbackOnly] });
  });
  afterAll(() => browser?.close());

  return async function open(url) {
    const tab = await browser.newPage();
    onTestFinished(() => tab.close());
    const devTools = await tab.context().newCDPSession(tab);
    await devTools.send("Network.enable");
    await devTools.send("Network.setCacheDisabled", { cacheDisabled: true });
    const faults = faultsOf(tab);
    await tab.goto(url);
    return Object.assign(tab, { faults });
  };
}

function faultsOf(tab) {
  const faults = [];
  tab.on("response", (response) => {
    if (response.status() >= 400) faults.push(`${response.status()} ${new URL(response.url()).pathname}`);
  });
  tab.on("requestfailed", (request) => {
    // A page drops its own requests when the visitor moves on.
    const { errorText } = request.failure();
    if (errorText !== "net::ERR_ABORTED") faults.push(`${errorText} ${request.url()}`);
  });
  tab.on("console", (message) => {
    const repeatsStatus = message.text().includes("the server responded with a status of");
    if (message.type() === "error" && !repeatsStatus) faults.push(message.text());
  });
  tab.on("pageerror", (error) => faults.push(error.message));
  return faults;
}
