import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { check, serveApp } from "./visit.ts";

const html4 = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"';
const starts = [
  "",
  "<!-- a -->\n<!DOCTYPE html>",
  "<p><!doctype html>",
  `${html4}>`,
  `${html4} "http://www.w3.org/TR/html4/loose.dtd">`,
  '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">',
];
const types = [
  "Text/JavaScript; charset=utf-8",
  "application/x-javascript",
  "text/css",
  "text/plain",
  "text/html",
  "text/csv",
  "image/png",
  "application/octet-stream",
];
const kinds = {
  module: { tag: '<script type="module" src="a-B4x9kQ2z.js"></script>', body: "document.title = 'ran'" },
  script: { tag: '<script src="a-B4x9kQ2z.js"></script>', body: "document.title = 'ran'" },
  style: { tag: '<link rel="stylesheet" href="a-B4x9kQ2z.css">', body: "html { --state: ran }" },
};
const rows = [
  ...Object.keys(kinds).flatMap((kind) =>
    types.flatMap((type) => [false, true].map((nosniff) => ({ kind, type, nosniff, start: starts[1] }))),
  ),
  ...starts.map((start) => ({ kind: "style", type: "text/plain", nosniff: false, start })),
];

test("the check refuses the types that Chromium refuses, and no others", async () => {
  const browser = await chromium.launch({
    executablePath: "/usr/bin/chromium",
    args: ["--disable-background-networking"],
  });
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  let row = rows[0];
  const app = await serveApp(({ url }, response) => {
    const { tag, body } = kinds[row.kind];
    response.setHeader("cache-control", "no-store");
    if (url === "/") return response.end(row.start + tag);
    if (row.nosniff) response.setHeader("x-content-type-options", "nosniff");
    response.setHeader("content-type", row.type).end(body);
  });
  for (row of rows) {
    await tab.goto(app.url);
    const state = await tab.evaluate(
      "document.title || getComputedStyle(document.documentElement).getPropertyValue('--state')",
    );
    expect.soft((await check(app.url)).check, JSON.stringify(row)).toBe(state === "ran" ? "live" : "failed");
  }
});
