import type { Servers } from "../protocol/servers.ts";
import type { Result } from "../report/result.ts";
import type { FlagName } from "./flags.ts";
import * as options from "./options.ts";
import type { Settings } from "./settings.ts";

export interface CommandSpec {
  usage: string;
  about: string;
  example: string;
  flags: readonly FlagName[];
  /** Loads the command on demand, so that each starts with only what it needs. */
  run: (settings: Settings, servers: Servers) => Promise<Result>;
}

const login: FlagName[] = ["target", "sshKey", "knownHosts", "jump", "connectTimeout", "lockTimeout"];
const server: FlagName[] = [...login, "preview"];
const identity: FlagName[] = ["pipelineId", "project", "stream"];
const check: FlagName[] = ["url", "noCheck", "checkTimeout", "checkPath", "checkAuth", "checkCa"];
const build: FlagName[] = ["passport", "exclude", "allow"];
const layout: FlagName[] = ["webRoot", "shared", "writable"];
const upload: FlagName[] = [...server, ...identity, ...build, ...layout, "keepReleases", "keepDays", "checkBody"];
const decision: FlagName[] = [...server, ...identity, "reason"];
const at: string = "--target deploy@vps.example.com:/srv/site";
const url: string = "--url https://example.com";

export const commands: readonly CommandSpec[] = [
  {
    usage: "publish [dir]",
    about: "Upload a build and make it live, unless a newer pipeline came first. Without DIR, use the staged release.",
    example: `publish dist ${at} --pipeline-id 102 ${url}`,
    flags: [...upload, ...check, "hookTimeout", "requireHead", "rollbackUnverified", "dryRun"],
    run: async (...given) => (await import("../commands/publish.ts")).publish(options.publish(...given)),
  },
  {
    usage: "stage <dir>",
    about: "Upload a build without making it live, so that a later publish only switches.",
    example: `stage dist ${at} --pipeline-id 102`,
    flags: upload,
    run: async (...given) => (await import("../commands/stage.ts")).stage(options.stage(...given)),
  },
  {
    usage: "pack <dir>",
    about: "Write a build's passport, so that publish can prove that the build was not altered. Needs no server.",
    example: "pack dist --passport passport.json --pipeline-id 102",
    flags: [...identity, ...build],
    run: async (settings) => (await import("../commands/pack.ts")).pack(options.pack(settings)),
  },
  {
    usage: "rollback",
    about: "Return to a release that has been live. Older pipelines stay shut out.",
    example: `rollback ${at} --expect 102 --reason "Checkout is broken" ${url}`,
    flags: [...decision, "expect", "to", "allowDamaged", ...check, "hookTimeout", "dryRun"],
    run: async (...given) => (await import("../commands/rollback.ts")).rollback(options.rollback(...given)),
  },
  {
    usage: "remove",
    about: "Take a preview down and free its space. Only a higher pipeline brings it back.",
    example: "remove --preview mr-12 --target review@vps.example.com:/srv/review",
    flags: [...decision, "hookTimeout"],
    run: async (...given) => (await import("../commands/remove.ts")).remove(options.remove(...given)),
  },
  {
    usage: "setup",
    about: "Prepare a server and the GitLab project, from your own machine, with a key that can only publish.",
    example: `setup ${at} ${url} --gitlab https://gitlab.example.com/my-group/site --serve static`,
    flags: [
      ...(["target", "admin", "jump", "connectTimeout", "url", "checkPath", "checkAuth", "checkCa"] as const),
      ...(["gitlab", "project", "stream", "previews", "generation", "adopt", "dryRun"] as const),
      ...(["serve", "webRoot", "public"] as const),
    ],
    run: async (settings, servers) => {
      const setupOptions = (await import("./setup-options.ts")).setupOptionsOf(settings, process.env);
      const [{ init }, { doctor }] = [await import("../commands/init.ts"), await import("../commands/doctor.ts")];
      return (await import("../commands/setup.ts")).setup(setupOptions, { init, doctor }, servers);
    },
  },
  {
    usage: "init",
    about: "Prepare a root, adopt the site that is there, or replace a lost counter. Stop publishers first.",
    example: `init ${at} --project gitlab.example.com/42 --generation 100`,
    flags: [...login, ...identity, "generation", "adopt", "previews"],
    run: async (...given) => (await import("../commands/init.ts")).init(options.init(...given)),
  },
  {
    usage: "recover",
    about: "Settle a root after an interrupted switch, or after something else changed it.",
    example: `recover --finish ${at} --reason "The server restarted" ${url}`,
    flags: [...decision, "finish", "keep", "restore", "allowDamaged", ...check, "hookTimeout"],
    run: async (...given) => (await import("../commands/recover.ts")).recover(options.recover(...given)),
  },
  {
    usage: "reset",
    about: "Set the generation to any number, or bind the root to another project or stream.",
    example: `reset ${at} --expect-generation 99999 --generation 102 --reason "A mistyped id"`,
    flags: [...server, "project", "stream", "reason", "expectGeneration", "generation"],
    run: async (...given) => (await import("../commands/reset.ts")).reset(options.reset(...given)),
  },
  {
    usage: "freeze",
    about: "Admit no pipeline but the one approved last. Rollback still works.",
    example: `freeze ${at} --reason "Sale week"`,
    flags: decision,
    run: async (...given) => (await import("../commands/freeze.ts")).freeze(options.freeze(...given)),
  },
  {
    usage: "unfreeze",
    about: "Admit newer pipelines again.",
    example: `unfreeze ${at}`,
    flags: decision,
    run: async (...given) => (await import("../commands/unfreeze.ts")).unfreeze(options.unfreeze(...given)),
  },
  {
    usage: "approve [pipeline]",
    about:
      "Let one pipeline through a freeze, or publish a commit that was rolled back. In CI, this pipeline by default.",
    example: `approve 103 ${at}`,
    flags: decision,
    run: async (...given) => (await import("../commands/approve.ts")).approve(options.approve(...given)),
  },
  {
    usage: "status",
    about: "Show the root's state, its releases and the last decisions, and the way out if it is not settled.",
    example: `status ${at}`,
    flags: [...server, ...identity],
    run: async (...given) => (await import("../commands/status.ts")).status(options.status(...given)),
  },
  {
    usage: "history",
    about: "Show the journal: every decision, with rejections and their causes.",
    example: `history ${at} --limit 20`,
    flags: [...server, ...identity, "limit"],
    run: async (...given) => (await import("../commands/history.ts")).history(options.history(...given)),
  },
  {
    usage: "verify",
    about: "Hash the live release again and, given a URL, check what visitors get.",
    example: `verify ${at} ${url}`,
    flags: [...server, ...identity, ...check],
    run: async (...given) => (await import("../commands/verify.ts")).verify(options.verify(...given)),
  },
  {
    usage: "doctor",
    about: "Test the key, the host key, the server, the root and the URL, and give a cure for each fault. Only reads.",
    example: `doctor ${at} ${url}`,
    flags: [...server, ...identity, ...check],
    run: async (...given) => (await import("../commands/doctor.ts")).doctor(options.doctor(...given)),
  },
  {
    usage: "server-script",
    about: 'Print the server script, for a key restricted to command="SCRIPT ROOT".',
    example: "server-script > pawl-server",
    flags: [],
    run: async () => (await import("../commands/server-script.ts")).printServerScript(),
  },
];
