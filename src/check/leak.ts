import { askForFile } from "./ask.ts";
import type { Expected } from "./finding.ts";
import { type Answer, type HttpClient, isHtml, isOk } from "./http.ts";

export interface Leak {
  problem: string;
  /** The URL itself serves the wrong directory, so no release can pass there. */
  isAtUrl: boolean;
  /** It came with this release's web root. */
  mayRollBack?: boolean;
}

/** The journal tells most surely that it is pawl's. The counter is for a server that hides the journal. */
const rootFiles: string[] = ["journal.jsonl", "max-generation"];
const journalRecord: RegExp = /^\{"format":\d+,"time":"[^"]+","op":"[^"]*","event":"/m;

/** Asks for the root's own files where they would be if it were served: at the URL, and above a `current` in it. */
export async function askForRootFiles(client: HttpClient, base: URL, visit: AbortSignal): Promise<Answer[]> {
  const aboveCurrent = /^(.*\/)current\//.exec(base.pathname)?.[1];
  const directories = aboveCurrent ? [base.pathname, aboveCurrent] : [base.pathname];
  const urls = directories.flatMap((path: string): URL[] =>
    rootFiles.map((name: string): URL => new URL(base.origin + path + name)),
  );
  const answers = await Promise.all(urls.map((url: URL) => askForFile(client, url, visit)));
  return answers.filter((answer): answer is Answer => answer !== undefined);
}

export function findLeak(files: Answer[], page: Answer | Error, expected: Expected, base: URL): Leak | undefined {
  const isFallback = (file: Answer): boolean =>
    isHtml(file) || (!(page instanceof Error) && file.body.equals(page.body));
  const isRootFile = (file: Answer): boolean =>
    file.asked.pathname.endsWith(".jsonl")
      ? journalRecord.test(String(file.body))
      : String(file.body) === `${expected.generation}\n` && !isFallback(file);
  const url = files.filter(isOk).find(isRootFile)?.asked;
  if (!url) return undefined;
  return {
    problem: `The root's own files are public: ${url} can be fetched, so shared/ and every release may be too. Rolling back does not cure that. Have the web server serve only the root's current, and replace any secret in shared/.`,
    isAtUrl: new URL(".", url).href === base.href,
  };
}
