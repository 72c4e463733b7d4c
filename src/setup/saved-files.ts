import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { log } from "../base/log.ts";
import { readUserFile } from "../base/user-file.ts";
import { fileNameFor } from "./file-name.ts";
import { type Name, names } from "./variables.ts";

/**
 * The variables' values on the user's machine, until GitLab has them. A run that is stopped goes on with the same
 * key. They are not in the working directory, where they could be committed.
 */
export class SavedFiles {
  readonly directory: string;

  constructor(targets: readonly string[]) {
    const top = join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "pawl");
    const choices = targets.map((target: string): string => join(top, fileNameFor(target)));
    this.directory = choices.find((path: string): boolean => existsSync(path)) ?? choices[0] ?? top;
  }

  pathOf(name: Name): string {
    return join(this.directory, name);
  }

  read(name: Name): string | undefined {
    return existsSync(this.pathOf(name)) ? readUserFile(this.pathOf(name), name).trim() : undefined;
  }

  /** With no line end, which would keep GitLab from masking a pasted value. */
  write(name: Name, value: string): void {
    const draft = `${this.pathOf(name)}.new`;
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    writeFileSync(draft, value, { mode: 0o600, flush: true });
    renameSync(draft, this.pathOf(name));
  }

  forget(name: Name): void {
    rmSync(this.pathOf(name), { force: true });
  }

  remove(): void {
    if (!existsSync(this.directory)) return;
    for (const name of names) this.forget(name);
    if (readdirSync(this.directory).length === 0) rmdirSync(this.directory);
    log.info(`This machine: GitLab has both values, so their files in ${this.directory} are deleted.`, {
      event: "setup-files-deleted",
    });
  }
}
