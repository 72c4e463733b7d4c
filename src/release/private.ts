import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { decodeAtKeyWords, decodeWholeFile, isBareKey } from "./encoded-keys.ts";

/** Patterns for the end of a path. No such file or directory has a use in public. */
const privateNames: readonly string[] = [
  // Version control
  String.raw`\.(git|svn|hg|bzr)`,
  // An app's secrets
  String.raw`\.env[^/]*|\.dev\.vars[^/]*|config/master\.key|config/credentials/[^/]+\.key`,
  // Logins
  String.raw`\.(git-credentials|htpasswd|htdigest|pgpass|my\.cnf|s3cfg|dockercfg|vault-token)|[._]netrc`,
  String.raw`\.(ssh|gnupg|aws/credentials|kube/config|docker/config\.json|bash_history|zsh_history)`,
  // Editors' settings for uploading by FTP
  String.raw`\.vscode/(sftp|ftp-sync)\.json|sftp-config\.json|\.ftpconfig|\.remote-sync\.json`,
];
/** The same, for what is not a directory. A site's generator makes a directory of a page such as `process.env`. */
const privateFileNames: readonly string[] = [
  String.raw`[^/]+\.env(\.local)?|env\.(prod(uction)?|stag(e|ing)|dev(elopment)?|test|local)(\.local)?`,
  // Terraform's
  String.raw`[^/]+\.(tfstate(\.\d+)?|tfvars(\.json)?)|\.terraformrc|credentials\.tfrc\.json`,
];
const privateDirectory: RegExp = pathEnding(privateNames);
const privateFile: RegExp = pathEnding([...privateNames, ...privateFileNames]);

/** What editors and people put after the name of a backup, and what Vim and Emacs put before it. */
const backupEnd: RegExp = /(?:[~#]|\.(?:bak|backup|old|orig|save(?:\.\d+)?|sw[m-p]|~\d+~))+$/i;
const backupStart: RegExp = /(?<=^|\/)[.#](?=[^/]+$)/;

/** Tools' settings, by file name, and what a token looks like in them. `${VARIABLE}` and `$VARIABLE` are none. */
const tokenSettings: ReadonlyMap<string, RegExp> = new Map([
  [".npmrc", /_(authToken|auth|password)[ \t]*=[ \t]*["']?[^\s"'$]/i],
  [".yarnrc", /_(authToken|auth|password)"?[ \t]+["']?[^\s"'$]/i],
  [".yarnrc.yml", /npmAuth(Token|Ident)"?:[ \t]*["']?[^\s"'$]/],
  ["bunfig.toml", /\b(token|password)[ \t]*=[ \t]*["'][^\s"'$]/],
  [".pypirc", /\bpassword[ \t]*[=:][ \t]*[^\s$]/i],
  [".sentryclirc", /\btoken[ \t]*=[ \t]*[^\s$]/i],
  // Composer's. Translations have this name too, but no host below these keys.
  ["auth.json", /"(http-basic|bearer|(github|gitlab|bitbucket)-(oauth|token))"\s*:\s*\{\s*"[\w-]+\.[\w.:-]+"/],
]);

const keyWord: Buffer = Buffer.from("PRIVATE KEY");
const markOrPutty: RegExp = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff|PuTTY)/;
const puttyWord: string = "PuTTY-User-Key-File-";
/** How much text around the word decides whether it starts a key. */
const [bytesBefore, bytesAfter] = [40, 2000] as const;
// The first line of a PEM, PGP or SSH2 key, any "Name: value" lines, and then its base64.
const keyHeader: RegExp = /^.{0,40}?---- ?BEGIN [A-Z\d ]*PRIVATE KEY( BLOCK)? ?-{4,5}[\s"'+,]*/s;
const keyFields: RegExp = /^(Proc-Type: \S+\s+DEK-Info: \S+\s+|([\w-]+: .*[\r\n]\s*)*)/;
const keyBody: RegExp = /^[A-Za-z\d+/]{40}[A-Za-z\d+/=\s"',]*/;
// Past this size, a file with a NUL near its start is a program or media. Crypto libraries hold keys for self-tests.
const maxBinaryBytes: number = 64 * 1024;

/** Whether a file of this name looks private. */
export function hasPrivateName(path: string): boolean {
  return matchesOrBacksUp(privateFile, path);
}

export function isPrivateDirectory(path: string): boolean {
  return matchesOrBacksUp(privateDirectory, path);
}

function matchesOrBacksUp(pattern: RegExp, path: string): boolean {
  if (pattern.test(path)) return true;
  const original = path.replace(backupEnd, "");
  return original !== path && (pattern.test(original) || pattern.test(original.replace(backupStart, "")));
}

function pathEnding(names: readonly string[]): RegExp {
  return new RegExp(`(?:^|/)(?:${names.join("|")})$`, "i");
}

/** Looks for a private key or a token in one file, which is given piece by piece. */
export class SecretSearch {
  found: boolean = false;
  private isBinary: boolean | undefined;
  /** The end of the last piece, since a key may lie across two. */
  private tail: Buffer | undefined;

  constructor(private readonly file: { path: string; size: number }) {}

  add(piece: Buffer): void {
    if (this.isBinary === undefined) this.begin(piece);
    if (this.found || this.isBinary) return;
    const seam = this.tail && Buffer.concat([this.tail, piece.subarray(0, bytesAfter)]);
    this.found = holdsKey(piece) || (seam !== undefined && holdsKey(seam));
    if (piece.length < this.file.size) this.tail = Buffer.from(piece.subarray(-bytesBefore - bytesAfter));
  }

  private begin(piece: Buffer): void {
    const { path, size } = this.file;
    this.isBinary = size > maxBinaryBytes && piece.subarray(0, 8000).includes(0);
    const token = tokenSettings.get(
      path
        .slice(path.lastIndexOf("/") + 1)
        .replace(backupEnd, "")
        .toLowerCase(),
    );
    this.found = token?.test(legacyHookDecode(piece, "utf-8")) || (size <= maxBinaryBytes && isKeyFile(piece));
  }
}

/** For a small file, as an editor or `base64` may have saved it. */
function isKeyFile(content: Buffer): boolean {
  if (markOrPutty.test(content.toString("latin1", 0, 5))) {
    const text = legacyHookDecode(content, "utf-8");
    return text.startsWith(puttyWord) || holdsKey(Buffer.from(text));
  }
  const decoded = decodeWholeFile(content);
  return decoded !== undefined && (isBareKey(decoded) || holdsKey(decoded) || isKeyFile(decoded));
}

function holdsKey(content: Buffer): boolean {
  for (let at = content.indexOf(keyWord); at !== -1; at = content.indexOf(keyWord, at + 1)) {
    if (startsKey(content.toString("latin1", Math.max(0, at - bytesBefore), at + bytesAfter))) return true;
  }
  for (const text of decodeAtKeyWords(content, bytesAfter)) {
    if (startsKey(text)) return true;
  }
  return false;
}

/** A page that only talks about keys passes: its example has no body, a placeholder, or a line or two and dots. */
function startsKey(source: string): boolean {
  // In JSON and scripts, line ends and slashes are escaped, and in their source maps twice.
  const text = source.replace(/\\+[rn]/g, "\n").replace(/\\+(?=[/"])/g, "");
  if (!keyHeader.test(text)) return false;
  const rest = text.replace(keyHeader, "").replace(keyFields, "");
  const body = keyBody.exec(rest)?.[0] ?? "";
  const isWhole = /^---- ?-?END /.test(rest.slice(body.length)) || body.length > 250;
  return isWhole && /[a-z]/.test(body) && /[A-Z]/.test(body) && /\d/.test(body);
}
