import { type LayoutOptions, webRootOf } from "./layout.ts";
import { findSinglePage } from "./single-page.ts";
import type { Tree } from "./walk.ts";

/** What the check should try on this build, as JSON. The server keeps it with the release. */
export async function hintsOf(build: Tree, options: LayoutOptions): Promise<string> {
  return JSON.stringify({ singlePage: await findSinglePage(build, webRootOf(options)) });
}
