import { OutcomeError } from "../../base/outcome.ts";
import { lines } from "../../base/text.ts";
import { urlOf } from "../../web/address.ts";
import type { Block } from "../../web/block.ts";
import { type Nginx, nginxBlock, ownersFileOf } from "../../web/nginx.ts";
import { uploadLimit } from "../../web/nginx-files.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import type { Web } from "./facts.ts";
import { loopbackFor, questionsFor } from "./neighbours.ts";
import { readNginxSettings } from "./nginx-settings.ts";
import { asQuoted } from "./obstacles.ts";
import { ownFileText } from "./own-file.ts";
import { backupFileOf, blockDirectories, blockFileOf } from "./paths.ts";

const ownersText: string = `# Your own settings for this site. nginx reads them inside its server block, and pawl never changes this file.
# After an edit: nginx -t && nginx -s reload
#
# A location that is to serve the site's own pages and files must end in the try_files of this example:
#     location /admin/ { allow 192.0.2.7; deny all; try_files $uri @site; }

${uploadLimit}
`;

export function blockFileOn({ ownFile, nginx }: Web, root: string): string {
  return ownFile?.path ?? blockFileOf(root, nginx?.include?.directory ?? blockDirectories.at(-1) ?? "");
}

export function isInstalled(block: Block, fit: Nginx, { ownFile, files }: Web): boolean {
  return files.has(ownersFileOf(block.root)) && ownFile?.text === ownFileText(block, nginxBlock(block, fit));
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
  const [url, last] = [urlOf(block.address), web.ownFile?.choices?.url];
  const instead = last === undefined || last === url ? "" : `, in place of ${last},`;
  const what = `Serve ${url}${instead} over ${block.certificate ? "HTTPS" : "HTTP"} from ${file}: test it, reload nginx, and ask the other sites before and after.`;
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
      const cure = `If another block is the default there only by coming first, give its listen default_server, and reload nginx.`;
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
      `  ${name.endsWith(".invalid") ? "A name that no block has" : name}, by ${scheme} at ${listenedOn(address)}:${port}: ${describe(before)} before, and ${describe(after)} after`,
  );
  return lines(...rows.slice(0, 10));
}

function listenedOn(asked: string): string {
  return Object.keys(loopbackFor).find((wildcard: string): boolean => loopbackFor[wildcard] === asked) ?? asked;
}
