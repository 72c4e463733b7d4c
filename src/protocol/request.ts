/** Whose pipeline numbers a request means. What it leaves open is the root's own. */
export interface Binding {
  project?: string;
  stream?: string;
}

/** Asks for what the HTTP check of this page needs, or records that there is no check. */
export interface CheckFields {
  page?: string;
  check?: "skipped";
}

/** A pipeline's release, and how it is laid out. */
export interface ReleaseFields extends Binding {
  pipeline: number;
  /** Without one, the release that the pipeline staged last. */
  digest?: string;
  commit?: string;
  ref?: string;
  tag?: boolean;
  pipeline_url?: string;
  keep: number;
  keep_days?: number;
  web_root?: string;
  shared: string[];
  writable: string[];
  /** Patterns for grep -P. An earlier release that holds a match is withdrawn from ROOT/earlier. */
  exclude: string[];
  /** The same for --allow. They name the live release's shared paths that this one may lack. */
  allow: string[];
  /** The front pages that the release may lack, between spaces. */
  may_lose?: string;
  check_body?: string;
  /** A CI job that nobody clicked. */
  unattended: boolean;
}

/** With several servers: do all but the switch. */
interface Held {
  hold?: boolean;
}

/** The release and the position that several servers are to take in a rollback. */
export interface RollbackOrder {
  target: string;
  generation: number;
  step: number;
  /** The release that counts as rolled back where it is live. */
  expect: string;
}

interface UploadFields {
  /** An upload follows the request. */
  upload?: boolean;
  /** The mtime of its new files, if several servers must give them the same. */
  time?: number;
  blocks?: "more" | "all";
  /** What the check should try on this build. The server only stores it. */
  hints?: string;
  bytes?: number;
  entries?: number;
  new_bytes?: number;
  new_entries?: number;
}

interface PublishFields extends ReleaseFields, UploadFields, CheckFields, Held {
  /** The staged release that is meant, if there is no digest. */
  release?: string;
  /** Releases to withdraw from ROOT/earlier on account of other servers, between spaces. */
  withdraw?: string;
  not_head?: boolean;
  dry_run?: boolean;
  /** A dry run's build is not on the server. */
  unsent?: boolean;
}

export interface RollbackFields extends Binding {
  expect: string;
  to?: string;
  reason: string;
  allow_damaged?: boolean;
  /** After a failed check, and not by a person. */
  automatic?: boolean;
  dry_run?: boolean;
}

export type RecoveryMode = "finish" | "keep" | "restore";

/** Requests that may change the root. Each is journalled under an operation id. */
export interface Decisions {
  stage: ReleaseFields & UploadFields;
  publish: PublishFields;
  rollback: RollbackFields & CheckFields & Held & Partial<RollbackOrder>;
  recover: Binding & CheckFields & { mode: RecoveryMode; reason: string; allow_damaged: boolean };
  init: Binding & { generation?: number; default_generation?: number; adopt?: string; previews?: boolean };
  remove: Binding & { pipeline?: number; reason?: string };
  reset: Binding & { expect_generation: number; generation: number; reason: string };
  freeze: Binding & { reason: string };
  unfreeze: Binding & { reason?: string };
  approve: Binding & { pipeline: number; reason?: string };
}

/** Requests that change nothing that matters, so that a lost reply is a plain failure. */
export interface Questions {
  survey: ReleaseFields & { staging: boolean };
  look: Binding;
  /** Whether the web root of the live release has this file. */
  holds: { page: string };
  /** The mtimes in the base, or else in the live release. With `not_before`, it also takes a second for the upload. */
  times: { not_before?: number };
  /** What a rollback would do. `skip` has the releases that other servers have rolled back, between spaces. */
  propose: RollbackFields & { skip?: string };
  /** `limit` is how many of the journal's last lines to send. */
  status: Binding & { limit?: number };
  history: Binding & { limit?: number };
  verify: Binding & { page?: string };
  doctor: Binding & { page?: string };
  checked: { op?: string; release?: string; check: string; problem?: string; who: string };
}

export type Requests = Decisions & Questions;

export type Kind = keyof Requests;

/** A request of any kind as it was sent, for the messages that speak of it. */
export interface Sent extends Binding, Partial<Pick<RollbackFields, "expect" | "to" | "automatic" | "dry_run">> {
  command: Kind;
  lock_timeout: number;
  hook_timeout: number;
  preview?: string;
  previews?: boolean;
  hold?: boolean;
  target?: string;
  limit?: number;
  op?: string;
  who?: string;
  reason?: string;
  commit?: string;
  pipeline?: number;
  expect_generation?: number;
  page?: string;
  web_root?: string;
}
