import { Command, CommanderError, Option } from "commander";
import { invalid, outcomes } from "../base/outcome.ts";
import type { Servers } from "../protocol/servers.ts";
import type { Output, Result } from "../report/result.ts";
import { type CommandSpec, commands } from "./commands.ts";
import { type Flag, type FlagName, flags, spelling } from "./flags.ts";
import { readFlag, readSettings, type Typed } from "./settings.ts";

export interface Invocation {
  output: Output;
  run: (servers: Servers) => Promise<Result>;
}

const outputFlags = ["json", "logFormat", "dotenv"] as const;

/** Never throws: a bad command line becomes a `run` that fails, so that it is reported like any other outcome. */
export function parseInvocation(args: readonly string[], env: NodeJS.ProcessEnv): Invocation {
  const output: Output = { json: false, logFormat: "text", dotenv: undefined };
  let run: Invocation["run"] = () => Promise.reject(invalid("No command was given.\nRun pawl --help for the list."));
  let printed = "";
  const program = createProgram((text: string): void => {
    printed += text;
  });
  for (const spec of commands) {
    addCommand(program, spec).action(function (this: Command): void {
      const settings = readSettings([...spec.flags, ...outputFlags], this.optsWithGlobals<Typed>(), this.args[0], env);
      run = (servers: Servers): Promise<Result> => spec.run(settings, servers);
    });
  }
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      run = async (): Promise<Result> => resultOfParsing(error, printed);
    }
  };
  attempt((): void => void program.parse(args, { from: "user" }));
  // Each by itself, so that a fault in one is reported in the form that the others ask for.
  for (const name of outputFlags) {
    attempt((): void => void Object.assign(output, { [name]: readFlag(name, program.opts<Typed>(), env) }));
  }
  return { output, run };
}

function createProgram(print: (text: string) => void): Command {
  return new Command("pawl")
    .description("Publish a built site over SSH, so that an older pipeline can never replace a newer one.")
    .version(VERSION, "--version")
    .addOption(createOption("json"))
    .addOption(createOption("logFormat"))
    .addOption(createOption("dotenv"))
    .exitOverride()
    .configureOutput({ writeOut: print, writeErr: (): void => {} })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", describeOutcomes);
}

function addCommand(program: Command, spec: CommandSpec): Command {
  const command = program.command(spec.usage).description(spec.about);
  for (const name of spec.flags) command.addOption(createOption(name));
  return command.addHelpText("after", `\nExample:\n  pawl ${spec.example}`);
}

function createOption(name: FlagName): Option {
  const flag: Flag = flags[name];
  const preset = typeof flag.default === "number" ? ` (default: ${flag.default})` : "";
  const option = new Option(spelling(name) + (flag.value ? ` <${flag.value}>` : ""), flag.about + preset);
  // --no-check is a switch of its own, not the negation of a --check.
  option.negate = false;
  return flag.value ? option.argParser((item: string, items: string[] = []): string[] => [...items, item]) : option;
}

function describeOutcomes(): string {
  const rows = Object.entries(outcomes).map(
    ([name, { exitCode, meaning }]): string => `  ${String(exitCode).padStart(2)}  ${name.padEnd(15)} ${meaning}`,
  );
  return `\nEvery flag can also come from a variable: --ssh-key from PAWL_SSH_KEY, and so on.
Run pawl COMMAND --help for its flags and an example.\n\nOutcomes and exit codes:\n${rows.join("\n")}`;
}

function resultOfParsing(error: unknown, printed: string): Result {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return { outcome: "done", message: "", listing: printed };
  if (/unknown option '--keep-assets\b/.test(error.message)) {
    throw invalid(
      "--keep-assets is gone: open tabs now get their chunks from the root's earlier/, with no flag.\nLeave it out, and have the web server look there, as the blocks of docs/web-server.md do.",
    );
  }
  const problem = error.code === "commander.help" ? "no command was given" : error.message.replace(/^error: /, "");
  // A mistyped flag may carry a secret.
  throw invalid(
    `${problem.replace(/(--[\w-]+=|-----BEGIN).*/s, "$1…'")}\nRun pawl --help for the commands and their flags.`,
  );
}
