import { homedir } from "node:os";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "../..");
export const RESULTS = join(REPOSITORY, ".cache/bench");

/** What is fetched or built once, and is the same for every checkout. */
export const CACHE = join(homedir(), ".cache/pawl-bench");
