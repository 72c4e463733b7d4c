import { execa } from "execa";
import { installPackages } from "../../../scripts/debian.ts";
import { buildApp } from "./app.ts";
import { generateSite, generateVideo } from "./generate.ts";

/**
 * `runs` gives the repeats, by link for the `publish` part and by name for the others. An `extra` site is left out of
 * a default run, which must take at most 12 minutes on two cores.
 */
export const SITES = {
  small: {
    make: (dir) => generateSite(dir, 200, 3e6),
    runs: { relay: 3, direct: 3, commands: 1, servers: 3, lock: 1 },
  },
  docs: {
    make: debianDocs("python3.11-doc", "/usr/share/doc/python3.11/html"),
    runs: { relay: 3, direct: 3, job: 3, hook: 1, previews: 3 },
  },
  app: {
    make: buildApp,
    runs: { relay: 1 },
    tools: ["pawl", "tuned-rsync", "shipit", "capistrano", "script"],
  },
  many: {
    make: (dir) => generateSite(dir, 12_000, 80e6),
    runs: { relay: 1, direct: 1, commands: 1 },
    tools: ["pawl", "tuned-rsync", "shipit"],
  },
  "hold-out": {
    extra: true,
    make: debianDocs("postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html"),
    runs: { relay: 3, direct: 1 },
  },
  huge: {
    extra: true,
    make: (dir) => generateSite(dir, 120_000, 800e6),
    runs: { relay: 1, lock: 1, memory: 1 },
    tools: ["pawl", "tuned-rsync"],
    journals: ["long"],
  },
  video: {
    extra: true,
    make: (dir) => generateVideo(dir, 2 ** 31),
    runs: { direct: 1 },
    tools: ["pawl"],
    changes: ["first"],
  },
};

function debianDocs(name, source) {
  return async (dir) => {
    await installPackages([name]);
    await execa("cp", ["-rL", source, dir]);
  };
}
