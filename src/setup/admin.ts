import { join } from "node:path";
import { OutcomeError } from "../base/outcome.ts";
import { makePrivateDirectory, type PrivateDirectory } from "../base/private-directory.ts";
import { lastWords } from "../connection/diagnose.ts";
import type { Launch } from "../connection/launch.ts";
import type { Host } from "../connection/target.ts";
import { hostArguments } from "./address.ts";
import { type Finished, runOpenssh } from "./openssh.ts";
import { askSecret, hasTerminal } from "./terminal.ts";

/** The functions of bash/ that the client calls. */
type Operation =
  | "inspect_system"
  | "inspect_place"
  | "inspect_user"
  | "inspect_web"
  | "inspect_live"
  | "make_user"
  | "open_home"
  | "join_group"
  | "make_root"
  | "make_root_in_home"
  | "give_root_to_group"
  | "install_file"
  | "add_key"
  | "remove_keys"
  | "install_packages"
  | "make_code_user"
  | "shut_out_group"
  | "start_pool"
  | "install_block"
  | "put_back"
  | "start_nginx"
  | "get_certificate"
  | "serve";

export type RawFacts = Record<string, string | undefined>;

const script: string = SETUP_SCRIPT;
// Reads all of the script before it runs any. Quoted, it means the same to every login shell.
const bootstrap: string = `bash --norc -c 'LC_ALL=C; while read -r n && [ -z "$n" ]; do :; done; read -r -N "$n" s && eval "$s"'`;
// With -k, sudo always asks or never does, so the password's line cannot reach anything else.
const quietSudo: string = "sudo -k -n ";
const askingSudo: string = "sudo -k -S -p '' ";
// sudo-rs 0.2.5 reads a whole buffer for the password, and drops the rest. The bootstrap skips what it leaves of these.
const padding: string = "\n".repeat(16_384);

/** Root on a server, by the user's own SSH settings. One connection serves all operations, so ssh asks at most once. */
export class Admin {
  private readonly directory: PrivateDirectory = makePrivateDirectory();
  private sudo: string = "";
  private passwordLine: string = "";

  constructor(
    private readonly host: Host,
    private readonly jump: string | undefined,
    private readonly timeout: number,
  ) {}

  private get name(): string {
    return `${this.host.user}@${this.host.name}`;
  }

  async logIn(): Promise<void> {
    const login = await this.ssh("echo pawl-uid; id -u");
    const [, uid] = /pawl-uid\s+(\d+)/.exec(login.stdout) ?? [];
    if (uid === undefined) {
      const command = ["ssh", ...hostArguments(this.host, this.jump).filter((word): boolean => word !== "--")].join(
        " ",
      );
      throw failure(
        `Could not log in as ${this.name}.${lastWords(login)}\nSetup needs "${command}" to work from here, and to give a shell. If root may not log in, name a user with sudo in --admin.`,
      );
    }
    if (uid !== "0") await this.gainRoot();
  }

  async run(operation: Operation, ...args: string[]): Promise<RawFacts> {
    const answer = await this.ssh(this.sudo + bootstrap, this.inputFor(operation, args));
    if (answer.exitCode !== 0) {
      throw failure(`The step ${operation} failed on ${this.host.name}.${lastWords(answer)}\nMend that on the server.`);
    }
    const facts = Array.from(answer.stdout.matchAll(/^pawl-fact (\w+) (\S*)$/gm));
    return Object.fromEntries(facts.map(([, name, value = ""]) => [name, Buffer.from(value, "base64").toString()]));
  }

  /** Starts a Bash program as a user who may have no key yet. */
  launchAs(user: string, program: string): Launch {
    const args = this.argumentsFor([], this.sudo + bootstrap);
    return { file: "ssh", args, input: this.inputFor("serve", [user, program]), cleanUp: (): void => {} };
  }

  async close(): Promise<void> {
    await runOpenssh("ssh", this.argumentsFor(["-O", "exit"]));
    this.directory.remove();
  }

  private async gainRoot(): Promise<void> {
    this.sudo = quietSudo;
    let trial = await this.ssh(`env LC_ALL=C ${this.sudo}true`);
    if (trial.exitCode === 0) return;
    const wantsPassword = /password|authentication/i.test(trial.stderr);
    if (wantsPassword && !hasTerminal()) {
      throw failure(`sudo wants the password of ${this.name}, and there is no terminal to ask on.\nRun setup in one.`);
    }
    for (let tries = wantsPassword ? 3 : 0; tries > 0; tries--) {
      this.sudo = askingSudo;
      this.passwordLine = `${await askSecret(`sudo's password for ${this.name}: `)}\n`;
      trial = await this.ssh(`${this.sudo}true`, this.passwordLine);
      if (trial.exitCode === 0) return;
    }
    throw failure(`${this.name} cannot use sudo.${lastWords(trial)}\nGive --admin root, or a user who can.`);
  }

  private inputFor(operation: Operation, args: string[]): string {
    const words = [operation, ...args].map((word: string): string => `${word}\0`);
    const password = this.passwordLine && this.passwordLine + padding;
    return `${password}${Buffer.byteLength(script)}\n${script}${words.length}\n${words.join("")}`;
  }

  private ssh(command: string, input?: string): Promise<Finished> {
    return runOpenssh("ssh", this.argumentsFor([], command), input);
  }

  private argumentsFor(flags: string[], ...command: string[]): string[] {
    const settings = [
      "ControlMaster=auto",
      // If pawl is killed, the connection ends by itself.
      "ControlPersist=120",
      `ConnectTimeout=${this.timeout}`,
      `ServerAliveInterval=${this.timeout}`,
      "ClearAllForwardings=yes",
      "ForwardAgent=no",
      "ForwardX11=no",
      "RemoteCommand=none",
    ];
    return [
      ...["-T", "-S", join(this.directory.path, "s").replaceAll("%", "%%"), ...flags],
      ...settings.flatMap((setting: string): string[] => ["-o", setting]),
      ...hostArguments(this.host, this.jump),
      ...command,
    ];
  }
}

function failure(message: string): OutcomeError {
  return new OutcomeError("failed", message);
}
