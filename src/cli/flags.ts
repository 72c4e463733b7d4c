import type * as z from "zod/mini";
import { logFormats } from "../base/log.ts";
import { kinds } from "../web/block.ts";
import type { ListKind } from "./lists.ts";
import * as values from "./values.ts";

export interface Flag<Value = unknown> {
  about: string;
  parser: z.ZodMiniType<Value>;
  /** Its placeholder in the help. A flag without one is a switch. */
  value?: string;
  default?: Value;
  /** What it holds, if it may be repeated. */
  repeats?: ListKind;
  /** Never shown in a message. */
  secret?: true;
}

type WithDefault<Value> = Flag<Value> & { default: Value };

function option<Value>(value: string, parser: z.ZodMiniType<Value>, about: string): Flag<Value> {
  return { value, parser, about };
}

function hidden(value: string, parser: z.ZodMiniType<string>, about: string): Flag<string> {
  return { value, parser, about, secret: true };
}

function toggle(about: string): WithDefault<boolean> {
  return { parser: values.toggle, about, default: false };
}

function seconds(least: number, preset: number, about: string): WithDefault<number> {
  return { value: "seconds", parser: values.between(least, 3600), about, default: preset };
}

function list(value: "glob" | "path" | "target", item: z.ZodMiniType<string>, about: string): WithDefault<string[]> {
  return { value, parser: values.listOf(item), about: `${about}; may be repeated`, default: [], repeats: `${value}s` };
}

export const flags = {
  json: toggle("print the result as one JSON object on stdout"),
  logFormat: {
    ...option(
      "format",
      values.oneOf(logFormats),
      "how to write the log on stderr: text, or json for one record a line",
    ),
    default: "text" as const,
  },
  dotenv: option("file", values.word, "write PAWL_OUTCOME and PAWL_LIVE_RELEASE to this file"),

  target: {
    ...list("target", values.word, "user@host:/path, ssh://user@host:port/path, or a local /path"),
    parser: values.targets,
    secret: true,
  },
  sshKey: hidden("key", values.secret, "the private key: a file or its text, plain or base64"),
  knownHosts: hidden("hosts", values.secret, "the server's host keys: a file or its text, plain or base64"),
  jump: hidden("host", values.word, "connect through this jump host, as user@host:port"),
  connectTimeout: seconds(1, 15, "how long a connection may stay silent"),
  lockTimeout: seconds(0, 60, "how long to wait for the lock"),
  hookTimeout: seconds(1, 60, "how long each hook may run"),

  pipelineId: option("id", values.pipelineId, "the pipeline's number (default: CI_PIPELINE_ID)"),
  project: option("name", values.label, "whose numbers these are (default: the GitLab project, or the root's own)"),
  stream: option("name", values.label, "which line of releases (default: the environment's name, or production)"),
  preview: option("name", values.dnsLabel, "the preview to work on, in a root that holds previews"),

  url: hidden("url", values.webUrl, "the site's address, for the HTTP check"),
  noCheck: toggle("skip the HTTP check"),
  checkTimeout: seconds(0, 30, "how long the check may take"),
  checkPath: option("path", values.word, "the page to check, for a site with no front page"),
  checkBody: option("text", values.label, "text that the checked page must contain, in place of the marker"),
  checkAuth: hidden("user:password", values.credentials, "basic auth for the check; prefer PAWL_CHECK_AUTH"),
  checkCa: hidden("certificate", values.secret, "a private CA for the check: a file or its text, plain or base64"),

  passport: option("file", values.word, "the release's passport"),
  exclude: list("glob", values.word, "leave these paths out of the release"),
  allow: list("glob", values.word, "publish these paths though they look private; index.html allows losing it"),
  webRoot: option("dir", values.innerPath, "the build's subdirectory that the web server serves"),
  shared: list("path", values.innerPath, "link this path of each release to ROOT/shared"),
  writable: list("path", values.innerPath, "a directory of each release that the site may write to, such as a cache"),
  keepReleases: {
    ...option("count", values.between(1, 1000), "how many releases to keep; of a preview, 1 unless given"),
    default: 5,
  },
  keepDays: { ...option("days", values.between(1, 3650), "how long a preview outlives its last publish"), default: 30 },
  requireHead: toggle("publish only if the commit is still the head of its protected branch"),
  rollbackUnverified: toggle("roll back if the check fails"),
  dryRun: toggle("show the outcome and the changed files, and write nothing"),

  reason: option("text", values.reason, "why, for the journal (default in CI: who clicked, and the job)"),
  expect: option(
    "release",
    values.release,
    "the release that must be live now, or current with --to (default in CI: this pipeline's)",
  ),
  to: option("release", values.release, "the release to return to (default: the one before)"),
  allowDamaged: toggle("switch even if the release's files were altered"),
  generation: option("number", values.generation, "pipelines up to this number are shut out"),
  expectGeneration: option("number", values.generation, "the generation that the root must have now"),
  adopt: option("dir", values.word, "copy in this directory on the server as the first release"),
  previews: toggle("make a root that holds previews, and no site of its own"),
  serve: option("kind", values.oneOf(kinds), "make the server answer at the URL: static or php"),
  public: toggle("let anyone see the previews, with no password"),
  admin: option("user", values.userName, "who setup logs in as: root, or a user with sudo (default: root)"),
  gitlab: hidden("url", values.projectUrl, "the GitLab project's address; setup changes it with GITLAB_TOKEN"),
  finish: toggle("complete the interrupted switch"),
  keep: toggle("keep what is live now"),
  restore: toggle("return to the last completed switch"),
  limit: option("count", values.between(1, 999_999_999), "show only the last operations"),
} satisfies Record<string, Flag>;

export type FlagName = keyof typeof flags;

export type FlagValues = {
  [Name in FlagName]:
    | z.output<(typeof flags)[Name]["parser"]>
    | ((typeof flags)[Name] extends { default: unknown } ? never : undefined);
};

export function spelling(name: FlagName): string {
  return `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}

export function variable(name: FlagName, prefix: string = "PAWL_"): string {
  return prefix + name.replace(/[A-Z]/g, "_$&").toUpperCase();
}
