import type { Outcome } from "../base/outcome.ts";
import { errorText, quote } from "../base/text.ts";
import { ApiError } from "../gitlab/api.ts";
import { findProject, type Project } from "../gitlab/project.ts";
import { type SetupOptions, scopeOf } from "./options.ts";
import { type Stock, takeStock } from "./variables.ts";

/** Why a step on GitLab is left to the user. */
export interface Denial {
  outcome: Outcome;
  why: string;
}

/** What could be read on GitLab. A public project is known without a token. */
export interface GitlabView {
  project?: Project;
  stock?: Stock;
  /** Why there is a token and no stock. */
  denial?: Denial;
}

export async function viewGitlab(options: SetupOptions): Promise<GitlabView> {
  const { gitlab, token } = options;
  const view: GitlabView = {};
  try {
    if (gitlab) view.project = await findProject(gitlab, token);
    if (token && view.project) view.stock = takeStock(await view.project.variables(), scopeOf(options));
  } catch (error) {
    if (token) view.denial = denialOf(error);
  }
  return view;
}

const cures: Record<number, string> = {
  301: "The project has moved: give --gitlab its new address.",
  401: "GITLAB_TOKEN is mistyped, expired or revoked.",
  403: "GITLAB_TOKEN needs the scope api, and the Maintainer role in the project.",
  404: "Check the address in --gitlab, and that the token's owner can see that project.",
};

export function denialOf(error: unknown): Denial {
  if (!(error instanceof ApiError)) {
    const cure = /certificate/.test(errorText(error)) ? " Name the file of a private CA in NODE_EXTRA_CA_CERTS." : "";
    return { outcome: "failed", why: `GitLab could not be asked: ${errorText(error)}.${cure}` };
  }
  const { status, reason, message } = error;
  const cure = cures[status] ?? (status < 400 ? "Check the address in --gitlab." : "");
  return {
    outcome: status < 500 && status !== 429 ? "refused" : "failed",
    why: `${message}${reason ? `: ${quote(reason)}` : ""}. ${cure}`.trimEnd(),
  };
}
