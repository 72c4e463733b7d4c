// Settings → setup's options.
import { invalid } from "../base/outcome.ts";
import { previewUrl } from "../base/previews.ts";
import { requiredSite, type Site } from "../check/site.ts";
import { splitProjectUrl } from "../gitlab/project.ts";
import type { SetupOptions } from "../setup/options.ts";
import { addressOf, anyPreview } from "../web/address.ts";
import { connection, targetsOf } from "./options.ts";
import { required, type Settings } from "./settings.ts";

export function setupOptionsOf(settings: Settings, env: NodeJS.ProcessEnv): SetupOptions {
  const { previews, gitlab, project, stream, generation, adopt, checkPath, checkAuth, serve, dryRun } = settings;
  const targets = targetsOf(settings);
  if (previews && (stream || adopt || generation !== undefined)) {
    throw invalid("--previews takes no --stream, --adopt or --generation.\nLeave those out.");
  }
  if (previews && serve === "php") {
    throw invalid("Previews are served as static files, since nobody has reviewed their code.\nGive --serve static.");
  }
  if (settings.public && !previews)
    throw invalid("--public is for previews: a site asks for no password.\nLeave it out.");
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
    ...{ targets, previews, gitlab, project, stream, generation, adopt, checkPath, checkAuth, serve, dryRun },
    ...urlOf(settings),
    webRoot: settings.webRoot?.replace(/\/$/, ""),
    isPublic: settings.public,
    admin: settings.admin ?? "root",
    token: gitlab && tokenOf(env),
    connection: { ...connection(settings), inCi: false },
  };
}

function urlOf(settings: Settings): Pick<SetupOptions, "site" | "url" | "address"> {
  const { previews } = settings;
  const given = required(settings.url, "url");
  const site = requiredSite({ ...settings, url: previews ? previewUrl(given, anyPreview) : given }) as Site;
  const url = site.base.href.replace(/\/$/, "");
  return { site, url: previews ? withPlaceholder(url) : url, address: addressOf(site.base, previews) };
}

/** A letter that follows would be read as a part of the variable's name. */
function withPlaceholder(url: string): string {
  const [start, end = ""] = url.split(anyPreview);
  return `${start}${/^\w/.test(end) ? "$" + "{PAWL_PREVIEW}" : "$PAWL_PREVIEW"}${end}`;
}

function tokenOf(env: NodeJS.ProcessEnv): string | undefined {
  const token = env.GITLAB_TOKEN?.trim() || undefined;
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw invalid("GITLAB_TOKEN holds a space or a character that no token has.\nCopy the token again.");
}
