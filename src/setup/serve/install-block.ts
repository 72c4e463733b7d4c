import { OutcomeError } from "../../base/outcome.ts";
import { lines } from "../../base/text.ts";
import type { Block } from "../../web/block.ts";
import { type Nginx, nginxBlock, ownersFileOf } from "../../web/nginx.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import type { Web } from "./facts.ts";
import { questionsFor } from "./neighbours.ts";
import { readNginxSettings } from "./nginx-settings.ts";
import { asQuoted } from "./obstacles.ts";
import { ownFileText } from "./own-file.ts";
import { backupFileOf, blockDirectories, blockFileOf } from "./paths.ts";

const ownersText: string = `# Your own settings for this site, such as add_header or a location. nginx reads them inside its server block.
# pawl never changes this file. After an edit: nginx -t && nginx -s reload
`;

export function blockFileOn({ ownFile, nginx }: Web, root: string): string {
  return ownFile?.path ?? blockFileOf(root, nginx?.include?.directory ?? blockDirectories.at(-1) ?? "");
}

export function isInstalled(block: Block, fit: Nginx, { ownFile }: Web): boolean {
  return ownFile?.text === ownFileText(block, nginxBlock(block, fit));
}

/** Throws if nginx does not take the block, or another site's answer changes. The server is then as it was. */
export async function installBlock(
  machine: Machine,
  block: Block,
  fit: Nginx,
  web: Web,
  record: SetupRecord,
): Promise<void> {
  const { admin, root, address } = machine;
  const [file, backup] = [blockFileOn(web, root), backupFileOf(root)];
  const text = ownFileText(block, nginxBlock(block, fit));
  const what = `Serve the site over ${block.certificate ? "HTTPS" : "HTTP"} from ${file}: test it, reload nginx, and ask the other sites before and after.`;
  await record.change(address.name, what, async (): Promise<void> => {
    if (!web.files.has(ownersFileOf(root))) await admin.run("install_file", ownersFileOf(root), "644", ownersText);
    const { before = "", after = "" } = web.nginx?.include ?? {};
    const trial = `${before} include ${backup}.draft;${after}`;
    const { servers } = readNginxSettings(`# configuration file ${file}:\nhttp { \n${text} }`);
    const questions = questionsFor(
      web,
      servers.flatMap(({ listeners }) => listeners),
    );
    const { rejected, changed } = await admin.run("install_block", file, text, backup, trial, ...questions);
    if (rejected !== undefined)
      throw takenBack(machine, "nginx did not take the site's block.", asQuoted(rejected), "Mend the cause.");
    if (changed !== undefined) {
      const cure = `If another block is its port's default only by coming first, give it default_server, and reload nginx.`;
      throw takenBack(machine, "The site's block changed another site's answers.", describeChanges(changed), cure);
    }
  });
}

function takenBack({ address }: Machine, what: string, details: string, cure: string): OutcomeError {
  return new OutcomeError(
    "refused",
    lines(`${address.name}: ${what} nginx's settings are as they were.`, details, cure),
  );
}

/** The server gives two lines for each: the question with its answer before, and after. */
function describeChanges(changed: string): string {
  const describe = (answer: string): string => {
    const [status, subject] = [/HTTP\/\S+ (\d+)/.exec(answer)?.[1], /subject=(.*?) (HTTP|$)/.exec(answer)?.[1]];
    return status ? `status ${status}${subject ? ` with the certificate ${subject}` : ""}` : "no answer";
  };
  const rows = Array.from(
    changed.matchAll(/^(\w+) (\S+) (\d+) (\S+) : (.*)\n.*? : (.*)$/gm),
    ([, scheme, address = "", port, name = "", before = "", after = ""]): string =>
      `  ${name.endsWith(".invalid") ? "A name that no block has" : name}, by ${scheme} on port ${port} over ${address.startsWith("[") ? "IPv6" : "IPv4"}: ${describe(before)} before, and ${describe(after)} after`,
  );
  return lines(...rows.slice(0, 10));
}
