// Whether the web server serves another directory of the release than its web root.
import { hash } from "node:crypto";
import { posix } from "node:path";
import { lines, quote, shellWord } from "../base/text.ts";
import { type OutsideFile, parseHints } from "../release/hints.ts";
import { parentsOf } from "../release/lookup.ts";
import { askForFile } from "./ask.ts";
import type { Expected, Verdict } from "./finding.ts";
import { type Answer, type HttpClient, isHtml, isOk } from "./http.ts";
import type { Leak } from "./leak.ts";
import { isMarker } from "./marker.ts";
import { type Site, urlOf } from "./site.ts";

/** A directory of the release above its web root, and a URL at which it might be served. */
interface Place {
  directory: string;
  url: URL;
}

const setting: RegExp = /^(export )?[A-Z_][A-Z\d_]*=/m;

/** Asks for the files that the hints name: at the URL, and above it if it ends in the web root. */
export async function findPublicFile(
  client: HttpClient,
  { base }: Site,
  expected: Expected,
  visit: AbortSignal,
): Promise<Leak | undefined> {
  const ask = async (file: OutsideFile, { directory, url }: Place): Promise<Leak | undefined> => {
    const path = below(directory, file.path);
    // Firewalls ban those who ask for .env, so that takes a URL that gives cause.
    if (path.startsWith("../") || (!file.sha256 && url === base)) return undefined;
    const answer = await askForFile(client, urlOf(path, url), visit);
    if (!answer || !isFile(answer, file)) return undefined;
    const what = `Files outside the web root are public: ${answer.asked} can be fetched.`;
    return { ...leakAt({ directory, url }, what, expected), isAtUrl: false };
  };
  const places = placesOf(webRootOf(expected), base);
  const files = parseHints(expected.hints).outside ?? [];
  const leaks = files.flatMap((file: OutsideFile) => places.map((place: Place) => ask(file, place)));
  return (await Promise.all(leaks)).find(Boolean);
}

/** For a check that failed: whether the marker is served below the web root's name, and not at the URL. */
export async function findWrongRoot(
  client: HttpClient,
  { base }: Site,
  expected: Expected,
  visit: AbortSignal,
): Promise<Leak | undefined> {
  const webRoot = webRootOf(expected);
  if (!expected.marker || webRoot === ".") return undefined;
  const marker = `${webRoot}/${expected.marker}`;
  const directories = parentsOf(marker);
  const answers = await Promise.all(
    directories.map((directory: string) => askForFile(client, urlOf(below(directory, marker), base), visit)),
  );
  const index = answers.findLastIndex((answer): boolean => isMarker(answer, expected));
  const directory = directories[index];
  if (directory === undefined || directory === webRoot || !answers.at(-1)) return undefined;
  const what = `The web server has the wrong root: the release's marker is at ${answers[index]?.asked}, so files outside the web root may be public.`;
  return { ...leakAt({ directory, url: base }, what, expected), isAtUrl: true };
}

/** For a site that does not show the release. If the release before had another web root, that one was likely served. */
export function blameNewWebRoot(verdict: Verdict, expected: Expected): Verdict {
  const change = describeChange(expected);
  if (!change || verdict.check !== "failed") return verdict;
  return { ...verdict, problem: lines(change, verdict.problem), mayRollBack: true };
}

function leakAt(place: Place, what: string, expected: Expected): Omit<Leak, "isAtUrl"> {
  const change = place.directory === previousWebRootOf(expected) && describeChange(expected);
  return { problem: lines(change, `${what} ${describeRoot(place, expected)}`), mayRollBack: Boolean(change) };
}

function describeChange(expected: Expected): string | undefined {
  const [before, now] = [previousWebRootOf(expected), webRootOf(expected)];
  if (before === undefined || before === now || !expected.web_root) return undefined;
  const name = (path: string): string => (path === "." ? "the build's top" : quote(path));
  const flag = (path: string): string => (path === "." ? "no --web-root" : `--web-root ${shellWord(path)}`);
  return `The web root changed from ${name(before)} to ${name(now)} with this release, and the web server seems not to have followed. Publish a new pipeline with ${flag(before)} again, or change the web server's root: under pawl's block, run pawl setup --serve with ${flag(now)}.`;
}

function placesOf(webRoot: string, base: URL): Place[] {
  if (webRoot === ".") return [];
  return parentsOf(webRoot).flatMap((directory: string): Place[] => {
    const rest = below(directory, webRoot);
    const above = new URL("../".repeat(rest.split("/").length), base);
    const urls = urlOf(`${rest}/`, above).href === base.href ? [base, above] : [base];
    return urls.map((url: URL): Place => ({ directory, url }));
  });
}

/** A fallback page answers any path, so only the content tells. A shared .env is known by its form. */
function isFile(answer: Answer, { sha256 }: OutsideFile): boolean {
  if (!isOk(answer)) return false;
  return sha256 ? hash("sha256", answer.body) === sha256 : !isHtml(answer) && setting.test(String(answer.body));
}

function describeRoot({ directory, url }: Place, expected: Expected): string {
  const { root = "ROOT", request } = expected;
  const current = posix.join(root, request?.preview ? `previews/${request.preview}` : "", "current");
  const [wrong, right] = [directory, webRootOf(expected)].map((path: string): string =>
    quote(posix.join(current, path)),
  );
  return `${url} is served from ${wrong}. Make ${right} the web server's root, and replace any secret that the release or its shared paths hold.`;
}

function webRootOf({ web_root = "." }: Expected): string {
  return posix.normalize(web_root);
}

function previousWebRootOf({ previous_web_root: path }: Expected): string | undefined {
  return path ? posix.normalize(path) : undefined;
}

function below(directory: string, path: string): string {
  return posix.relative(`/${directory}`, `/${path}`);
}
