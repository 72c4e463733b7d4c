import { hash } from "node:crypto";
import { decode, type Html, readHtml } from "../base/html.ts";
import { parseJson } from "../base/json.ts";
import type { Expected } from "./finding.ts";
import { type Answer, isHtml } from "./http.ts";

/** The checked page, as it was served. */
export interface Page extends Answer {
  source: string;
  html: Html | undefined;
  /** Whether it is, byte for byte, the file of the live release, and of the one before. */
  isLiveFile: boolean;
  isPreviousFile: boolean;
}

export async function readPage(answer: Answer, expected: Expected, signal: AbortSignal): Promise<Page> {
  const source = decode(answer.body, String(answer.headers["content-type"]));
  const html = isHtml(answer) ? await readHtml(source, signal) : undefined;
  const sha256 = hash("sha256", answer.body);
  const isLiveFile = sha256 === expected.page;
  return { ...answer, source, html, isLiveFile, isPreviousFile: sha256 === expected.previous_page };
}

/** It is the page of the release before, and the live release has another. */
export function isStale({ isLiveFile, isPreviousFile }: Page): boolean {
  return isPreviousFile && !isLiveFile;
}

/** The page's text in each of the ways that a person may mean it. */
export function readingsOf({ source, html }: Page): string[] {
  if (html) return [source, html.text, html.values.join("\0")];
  return [source, JSON.stringify(parseJson(source)) ?? ""];
}
