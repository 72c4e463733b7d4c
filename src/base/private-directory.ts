import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface PrivateDirectory {
  path: string;
  remove: () => void;
}

const present: Set<() => void> = new Set();

process.on("exit", (): void => {
  for (const remove of present) remove();
});

/** A temporary directory for secrets, which goes when the process ends at the latest. */
export function makePrivateDirectory(): PrivateDirectory {
  const path = mkdtempSync(join(tmpdir(), "pawl-"));
  const remove = (): void => {
    present.delete(remove);
    rmSync(path, { recursive: true, force: true });
  };
  present.add(remove);
  return { path, remove };
}
