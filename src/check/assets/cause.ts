import { posix } from "node:path";
import { quote } from "../../base/text.ts";
import type { Holds } from "../finding.ts";
import { fileBelow, fileOf } from "../site.ts";
import type { Asset } from "./list.ts";
import type { Fault } from "./load.ts";

export interface Explained extends Fault {
  /** The cause and its cure. Faults that have the same are listed together. */
  cause: string;
  breaksPage: boolean;
  mayRollBack: boolean;
}

/** How many directories a base path that does not fit may have. Each costs a question to the server. */
const baseDepth: number = 2;

const barriers: Record<NonNullable<Asset["barrier"]>, string> = {
  "mixed-content": "Browsers block http:// in an https page, as mixed content.",
  loopback: "That address is each visitor's own machine.",
};

/** Tells the build's fault from the web server's, by whether the release holds the file. */
export async function explain(fault: Fault, base: URL, holds: Holds): Promise<Explained> {
  const { url, kind, isBundled, barrier } = fault.asset;
  const because = (cause: string, isOwn: boolean, mayRollBack: boolean): Explained => ({
    ...fault,
    cause,
    breaksPage: fault.kind !== "unsure" && (isBundled || isOwn),
    mayRollBack,
  });
  if (fault.kind === "unsure") return because("That may be so for the runner alone.", false, false);
  const file = fileBelow(url, base);
  const isHeld = file !== undefined && (await holds(file));
  if (barrier) {
    const isOwn = file === undefined ? await isHeldElsewhere(url, holds) : isHeld;
    return because(`${barriers[barrier]} The build's base URL is the likely cause: make it ${base}`, isOwn, true);
  }
  if (fault.kind === "type") return because(typeCure(fault.asset), isHeld, false);
  if (fault.kind === "error") return because("The server failed. Look at its error log.", isHeld, true);
  if (isHeld) {
    const cure = "Look for a rule of the web server that takes that path, and check that it can read the file.";
    return because(`In the release, but not served. ${cure}`, true, false);
  }
  if (await isHeldElsewhere(url, holds)) {
    const cause = `In the build under another path, so its base path does not fit the URL. Build the site for ${quote(base.pathname)}.`;
    // Another's script may well share a name with one of the build's, as /stats/script.js does.
    return because(cause, file === undefined || kind === "style", true);
  }
  return because("Not in the build's web root. Add it there, or take it out of the page.", false, true);
}

async function isHeldElsewhere({ pathname }: URL, holds: Holds): Promise<boolean> {
  const names = fileOf(pathname).split("/");
  for (let skipped = 0; skipped <= baseDepth && skipped < names.length; skipped++) {
    if (await holds(names.slice(skipped).join("/"))) return true;
  }
  return false;
}

function typeCure({ url, kind }: Asset): string {
  const type = kind === "style" ? "text/css" : "text/javascript";
  const extension = /^\.([cm]?js|css)$/.exec(posix.extname(url.pathname))?.[1];
  const inNginx = extension ? ` In nginx, add "${type} ${extension};" to mime.types, and include that file.` : "";
  return `Browsers refuse that type. Have it served as ${type}.${inNginx}`;
}
