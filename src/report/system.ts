import { listSome, quote, shellWord } from "../base/text.ts";
import type { Message } from "./message.ts";

/** The SELinux types that a web server may read, on the host or in a container. */
const servedTypes: RegExp = /^(httpd_\w*content_t|public_content_(rw_)?t|container_file_t)$/;

export function describeNoexec(hooks: readonly string[]): Message {
  return {
    what: `The server cannot run ${listSome(hooks)}: that file system is mounted noexec.`,
    next: "Move the root's hooks directory to another file system and leave a link in its place, or mount this one with exec.",
  };
}

/** `label` is that of the root's releases, on a server that enforces SELinux. Gives nothing if they can be served. */
export function describeSelinux(label: string, root: string): string | undefined {
  const type = label.split(":")[2] ?? label;
  if (servedTypes.test(type)) return undefined;
  const pattern = `${root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(/.*)?`;
  return `SELinux is enforced, and the releases have the type ${quote(type)}, so the web server may answer 403.
As root: semanage fcontext -a -t httpd_sys_content_t ${shellWord(pattern)} && restorecon -R ${shellWord(root)}`;
}
