import { bindingOf, reasonOf } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import { howTo } from "../report/phrases.ts";
import type { Result } from "../report/result.ts";
import { decide } from "../steps/decide.ts";

export function run(settings: Settings): Promise<Result> {
  return decide(
    settings,
    { command: "freeze", ...bindingOf(settings), reason: reasonOf(settings) },
    (): string =>
      `The root is frozen, and no pipeline is approved. Rollback still works.\nTo let one through, run ${howTo("approve PIPELINE", "approve", settings)}.`,
  );
}
