import { OutcomeError, outcomes } from "./base/outcome.ts";
import { errorText } from "./base/text.ts";
import { type Invocation, parseInvocation } from "./cli/program.ts";
import { Servers } from "./protocol/servers.ts";
import { type Result, reportResult, startReport } from "./report/result.ts";

const invocation: Invocation = parseInvocation(process.argv.slice(2), process.env);
const servers: Servers = new Servers();
let finishing: boolean = false;

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
  process.on(signal, (): Promise<void> => finish(resultOfError(new Error(`pawl was stopped by ${signal}`))));
}
process.on("uncaughtException", (error: Error): Promise<void> => finish(resultOfError(error)));
run().catch(resultOfError).then(finish);

async function run(): Promise<Result> {
  startReport(invocation.output);
  try {
    return await invocation.run(servers);
  } finally {
    await servers.close();
  }
}

function resultOfError(error: unknown): Result {
  if (error instanceof OutcomeError) return { outcome: error.outcome, message: error.message };
  return servers.mayHaveChanged
    ? { outcome: "unknown", message: `${errorText(error)}.\nThe site may have changed. Run pawl status to see.` }
    : { outcome: "failed", message: `${errorText(error)}.\nThe site did not change. It is safe to try again.` };
}

async function finish(result: Result): Promise<void> {
  if (finishing) return;
  finishing = true;
  await reportResult(result, invocation.output);
  process.exit(outcomes[result.outcome].exitCode);
}
