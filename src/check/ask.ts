import { type Answer, type HttpClient, isSamePath, type Question } from "./http.ts";
import { limits, sideSignal } from "./limits.ts";
import { isTurnedAway } from "./problems.ts";

/** A request beside the page. It gives nothing if it got no answer, or one that may be for the runner alone. */
export async function askAside(
  client: HttpClient,
  url: URL,
  visit: AbortSignal,
  question: Omit<Question, "signal">,
): Promise<Answer | undefined> {
  const answer = await client.get(url, { follows: isSamePath, ...question, signal: sideSignal(visit) });
  return answer instanceof Error || isTurnedAway(answer) ? undefined : answer;
}

export function askForFile(client: HttpClient, url: URL, visit: AbortSignal): Promise<Answer | undefined> {
  return askAside(client, url, visit, { maxBytes: limits.fileBytes });
}
