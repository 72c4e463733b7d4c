import prettyBytes from "pretty-bytes";
import { OutcomeError } from "../base/outcome.ts";
import { listSome, quote } from "../base/text.ts";
import type { Site } from "../check/site.ts";
import type { Job } from "../gitlab/job.ts";
import type { Answer } from "../protocol/fleet.ts";
import { describeStuckDatabase } from "../protocol/notes.ts";
import { leaderOf } from "../protocol/position.ts";
import { outdatedScript } from "../protocol/script.ts";
import { describeRow, type Finding, ok, problem, warning } from "../report/doctor.ts";
import { describeLeftovers } from "../report/findings.ts";
import { textOf } from "../report/message.ts";
import { rejection } from "../report/rejection.ts";
import { type Result, resultOf } from "../report/result.ts";
import { sideBySide, unlessApart } from "../report/servers.ts";
import { describeNoexec, describeSelinux } from "../report/system.ts";
import { describeUnsettled } from "../report/unsettled.ts";
import { examineUrl } from "../steps/examine-url.ts";
import type { RootOptions } from "../steps/root.ts";

export interface DoctorOptions extends RootOptions {
  site: Site | undefined;
}

type Examined = Answer<"doctor">;

/** What an error's topic, or the cause of a server's failure, is about. */
const subjects: Record<string, string> = {
  "--ssh-key": "key",
  "--known-hosts": "host key",
  "missing-tool": "tools",
  "unfit-tool": "tools",
  busybox: "tools",
  "no-proc": "system",
  "no-dev-fd": "system",
  version: "script",
  lock: "lock",
};
// A server does not say why it refuses a key.
const oldDropbear: string = `If the server runs an old dropbear, replace restrict in that file with:
no-port-forwarding,no-agent-forwarding,no-X11-forwarding,no-pty`;
const least = { bytes: 50e6, inodes: 1000 } as const;

export async function doctor({ connect, binding, job, site }: DoctorOptions): Promise<Result> {
  let answers: Examined[];
  try {
    answers = await (await connect()).ask("doctor", { page: site?.pageFile, ...binding });
  } catch (error) {
    if (!(error instanceof OutcomeError)) throw error;
    return summarise([examineFailure(error), await examineUrl(site, undefined)]);
  }
  const leader = leaderOf(answers);
  const url = await examineUrl(site, leader);
  const describe = (answer: Examined): Result =>
    summarise([...examineAnswer(answer, job), ...(answer === leader ? [url] : [])], answer);
  return unlessApart(sideBySide(answers, describe), answers, job);
}

function examineAnswer(answer: Examined, job: Job): Finding[] {
  const { server, failure } = answer;
  if (failure) return [examineFailure(failure)];
  return [
    ...(server.route.host ? examineLogin(answer) : []),
    ...(server.hasOtherScript ? [warning("script", outdatedScript)] : []),
    ...examineServer(answer, job),
  ];
}

function summarise(findings: Finding[], facts?: Examined): Result {
  const problems = findings.filter((finding: Finding): boolean => finding.status === "problem");
  const headline =
    problems.length > 0
      ? `Mend these: ${problems.map(({ subject }): string => subject).join(", ")}.`
      : "No problem was found.";
  const message = [headline, ...findings.map(describeRow)].join("\n");
  return {
    ...(facts && resultOf(facts, message)),
    message,
    outcome: problems[0]?.outcome ?? "done",
    extra: { findings },
  };
}

function examineFailure({ topic = "target", outcome, message }: OutcomeError): Finding {
  const isRefusedKey = topic === "--ssh-key" && outcome === "failed";
  return problem(subjects[topic] ?? topic, outcome, isRefusedKey ? `${message}\n${oldDropbear}` : message);
}

function examineLogin({ restricted, fatal }: Examined): Finding[] {
  const reach = restricted ? ", and restricted to this root" : ". It can run any command: consider restricting it";
  return [ok("host key", "Matches the known hosts."), ok("key", `Accepted${fatal ? "" : reach}.`)];
}

function examineServer(reply: Examined, job: Job): Finding[] {
  if (reply.fatal) {
    return [problem(subjects[reply.cause ?? ""] ?? "root", reply.outcome, rejection(reply, job).message)];
  }
  const findings: (Finding | false)[] = [
    reply.zstd ? ok("tools", "All are there.") : warning("tools", "There is no zstd. Install it for faster uploads."),
    reply.unwritable.length > 0
      ? problem(
          "root",
          "failed",
          `This user cannot write to ${listSome(reply.unwritable)}.\nCreate the root on the server, and chown -R it to this user.`,
        )
      : ok("root", `This user can write to ${quote(reply.root ?? "")}.`),
    reply.closed.length > 0 &&
      warning(
        "root",
        `Other users cannot enter ${listSome(reply.closed)}.\nUnless the web server gets in as the owner or by group, chmod o+x it.`,
      ),
    examineSelinux(reply),
    examineNoexec(reply),
    reply.unfit_hook.length > 0 &&
      problem("hooks", "failed", `Not executable: ${listSome(reply.unfit_hook)}.\nchmod +x it, or remove it.`),
    ...reply.sqlite.map((path: string): Finding => warning("shared", describeStuckDatabase(path))),
    reply.lost_shared.length > 0 &&
      problem(
        "shared",
        "failed",
        `The live release links to ${listSome(reply.lost_shared)}, which the root's shared directory lacks.\nPut that back.`,
      ),
    reply.open_locks === true &&
      warning(
        "lock",
        "Other users can take pawl's locks, and so hold up a rollback.\nIn the root: chmod go= deploy.lock .pawl",
      ),
    examineSpace(reply),
    ...describeLeftovers(reply, reply.root).map((text: string): Finding => warning("releases", text)),
    examineState(reply, job),
  ];
  return findings.filter((finding): finding is Finding => finding !== false);
}

function examineSelinux({ selinux_label: label, root = "" }: Examined): Finding | false {
  const text = label && describeSelinux(label, root);
  return text ? warning("SELinux", text) : false;
}

function examineNoexec({ noexec_hook: hooks }: Examined): Finding | false {
  return hooks.length > 0 && problem("hooks", "failed", textOf(describeNoexec(hooks)));
}

function examineSpace({ space = "" }: Examined): Finding {
  const [bytes = 0, inodes = 0, allInodes = 0] = space
    .trim()
    .split(/\s+/)
    .map((field): number => Number(field) || 0);
  const isShortOfInodes = allInodes > 0 && inodes < least.inodes;
  return bytes < least.bytes || isShortOfInodes
    ? problem(
        "space",
        "failed",
        `Only ${isShortOfInodes ? `${inodes} inodes are` : `${prettyBytes(bytes)} is`} free.\nMake room on that disk, or lower --keep-releases.`,
      )
    : ok("space", `${prettyBytes(bytes)} is free.`);
}

function examineState(reply: Examined, job: Job): Finding {
  if (reply.state !== "settled") return problem("state", "blocked", describeUnsettled(reply, job));
  if (reply.outcome !== "done") return problem("state", reply.outcome, rejection(reply, job).message);
  const text = `Settled at generation ${reply.generation}; ${reply.live ?? "no release"} is live.`;
  return reply.freeze === undefined
    ? ok("state", text)
    : warning("state", `${text} It is frozen: ${quote(reply.freeze)}.`);
}
