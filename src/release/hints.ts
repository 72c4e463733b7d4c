// The check often runs without the build, as after a rollback. So each upload carries a few things to try on it.
import * as z from "zod/mini";
import { parseJson } from "../base/json.ts";
import { pickChunks } from "./hints/chunks.ts";
import { pickOutsideFiles } from "./hints/outside.ts";
import { pickLacking, pickNoFallback, pickRelativeScript } from "./hints/page.ts";
import { hasRuleForAnyPath, pickHeader, pickRedirect, pickUnusedRule } from "./hints/rules.ts";
import { type LayoutOptions, webRootOf } from "./layout.ts";
import type { Tree } from "./walk.ts";

const few = z.maxLength(10);
/** Its path is relative to the release. A shared file has no hash. */
const outsideFile = z.object({ path: z.string(), sha256: z.optional(z.string()) });
const redirect = z.object({ from: z.string().check(z.startsWith("/")), to: z.string() });
/** Its path, like a chunk's, is relative to the web root. */
const header = z.object({ path: z.string(), name: z.string(), value: z.string() });
const hints = z.partial(
  z.object({
    singlePage: z.string(),
    outside: z.array(outsideFile).check(few),
    redirect,
    header,
    chunks: z.array(z.string()).check(few),
    lacking: z.array(z.string()).check(few),
    noFallback: z.object({ otherPage: z.optional(z.string()) }),
    relativeScript: z.string(),
    unusedRule: z.string(),
  }),
);

export type Hints = z.output<typeof hints>;
export type OutsideFile = z.output<typeof outsideFile>;
export type RedirectHint = z.output<typeof redirect>;
export type HeaderHint = z.output<typeof header>;

/** What the check should try on this build, as JSON. The server keeps it with the release. */
export async function hintsOf(build: Tree, options: LayoutOptions, singlePage: string | undefined): Promise<string> {
  const webRoot = webRootOf(options) ?? ".";
  const redirect = pickRedirect(build, webRoot);
  return JSON.stringify({
    singlePage: hasRuleForAnyPath(build, webRoot) ? undefined : singlePage,
    outside: pickOutsideFiles(build, webRoot, options.shared),
    redirect,
    header: pickHeader(build, webRoot),
    chunks: pickChunks(build, webRoot),
    lacking: await pickLacking(build, webRoot, options.shared),
    noFallback: singlePage ? undefined : pickNoFallback(build, webRoot),
    relativeScript: await pickRelativeScript(build, webRoot),
    unusedRule: redirect ? undefined : pickUnusedRule(build, webRoot),
  } satisfies Hints);
}

/** Hints that are absent or garbled are none. */
export function parseHints(text: string = ""): Hints {
  return hints.safeParse(parseJson(text)).data ?? {};
}
