// Settings → setup's options.
import { invalid } from "../base/outcome.ts";
import { previewDomain, previewUrl } from "../base/previews.ts";
import { requiredSite, type Site } from "../check/site.ts";
import { splitProjectUrl } from "../gitlab/project.ts";
import type { Wishes } from "../setup/wishes.ts";
import { connection, targetsOf } from "./options.ts";
import { required, type Settings } from "./settings.ts";

export function wishesOf(settings: Settings, env: NodeJS.ProcessEnv): Wishes {
  const { previews, gitlab, project, stream, generation, adopt, checkPath, dryRun } = settings;
  const targets = targetsOf(settings);
  if (previews && (stream || adopt || generation !== undefined)) {
    throw invalid("--previews takes no --stream, --adopt or --generation.\nLeave those out.");
  }
  if (stream && !/^\w([\w/. -]*[\w.-])?$/.test(stream)) {
    throw invalid(
      "--stream names the GitLab environment here.\nUse letters, digits, spaces and _ - . /, as in staging.",
    );
  }
  if (gitlab && splitProjectUrl(gitlab).names.length < 2) {
    throw invalid(
      "--gitlab names no project.\nGive its whole address, such as https://gitlab.example.com/my-group/site.",
    );
  }
  return {
    ...{ targets, previews, gitlab, project, stream, generation, adopt, checkPath, dryRun },
    ...addressOf(settings),
    admin: settings.admin ?? "root",
    token: gitlab && tokenOf(env),
    connection: { ...connection(settings), inCi: false },
  };
}

function addressOf(settings: Settings): Pick<Wishes, "site" | "url"> {
  const given = required(settings.url, "url");
  const domain = settings.previews && previewDomain(given);
  const site = requiredSite({ ...settings, url: domain ? previewUrl(given, "mr-0") : given }) as Site;
  const url = site.base.href.replace(/\/$/, "");
  return { site, url: domain ? url.replace("mr-0", "$PAWL_PREVIEW") : url };
}

function tokenOf(env: NodeJS.ProcessEnv): string | undefined {
  const token = env.GITLAB_TOKEN?.trim() || undefined;
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw invalid("GITLAB_TOKEN holds a space or a character that no token has.\nCopy the token again.");
}
