// What the command, its set-up and the manual must agree on about previews.
import { invalid, OutcomeError } from "./outcome.ts";

/** Where a URL takes the preview's name. */
const placeholder: RegExp = /\$PAWL_PREVIEW\b|\$\{PAWL_PREVIEW\}/g;

export const quoteIt: string = "In a shell, put the URL between single quotes, or $PAWL_PREVIEW is emptied.";

/** Without these, a job that has no rules is left out of merge request pipelines, which alone gate the merge. */
export const workflowRules: string = `workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always
`;

/** Adds the likeliest cause to the error for a build that is not there. */
export function blameWorkflow(error: unknown): unknown {
  if (!(error instanceof OutcomeError) || error.topic !== "build") return error;
  const advice = "A job with no rules is left out of merge request pipelines, unless .gitlab-ci.yml has this:";
  return invalid(`${error.message}\n${advice}\n${workflowRules.trimEnd()}`, error.topic);
}

/** The address of one preview. An IP address has no room for a name, so it is taken as it is. */
export function previewUrl(url: string, name: string): string {
  const own = url.replace(placeholder, name);
  const isAddress = /^(localhost|[\d.]+|\[.*\])$/.test(URL.parse(own)?.hostname ?? "");
  if (isAddress || own.toLowerCase().includes(name)) return own;
  throw invalid(
    `--url has no place for the preview's name, ${name}.\nWrite it like https://$PAWL_PREVIEW.preview.example.net. ${quoteIt}`,
  );
}
