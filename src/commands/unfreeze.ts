import { bindingOf } from "../cli/identity.ts";
import type { Settings } from "../cli/settings.ts";
import type { Reply } from "../protocol/reply.ts";
import type { Result } from "../report/result.ts";
import { decide } from "../steps/decide.ts";

export function run(settings: Settings): Promise<Result> {
  return decide(
    settings,
    { command: "unfreeze", ...bindingOf(settings), reason: settings.reason },
    ({ generation }: Reply): string => `The root is not frozen. Pipelines above ${generation} can publish.`,
  );
}
