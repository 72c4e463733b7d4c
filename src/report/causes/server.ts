import { quote, shellWord } from "../../base/text.ts";
import { alpinePackages, installTools } from "../../connection/diagnose.ts";
import { protocolVersion } from "../../protocol/wire.ts";
import { type Explain, type Messages, named, said } from "../message.ts";
import { describeNoexec } from "../system.ts";

/** Why the server cannot serve a request of any kind. */
export const serverMessages: Messages<"server"> = {
  "hook-mode": (reply) => ({
    what: `The hook ${named(reply)} is not an executable file.`,
    next: "On the server, chmod +x it or remove it.",
  }),
  "hook-noexec": ({ detail = "" }) => describeNoexec([detail]),
  lock: ({ holder, holder_who: who, holder_pid: pid, request }) => ({
    what: `The lock was not free within ${request.lock_timeout} s. ${holder ? `It is held by ${quote(holder.trim())} of ${quote(who ?? "")}, process ${pid} on the server` : "Its holder is not known"}.`,
    next: "Try again. If it stays taken, find the process with fuser on the root's deploy.lock, and never delete that file.",
  }),
  turn: ({ detail }) => ({
    what: `Another job is still running the before-switch hook for ${detail}.`,
    next: "Try again when that job has ended.",
  }),
  cancelled: () => ({ what: "The request was cancelled before it took effect.", next: "It is safe to try again." }),
  restricted: () => ({
    what: "A restricted key may not do this.",
    next: "Use an ordinary key, or run pawl on the server.",
  }),
  "other-root": () => ({
    what: "This key is restricted to another root than the target's.",
    next: "Make the target's path and the ROOT in authorized_keys the same.",
  }),
  version: ({ detail }) => ({
    what: `The server script that this key runs speaks protocol ${detail}, and this pawl speaks protocol ${protocolVersion}.`,
    next: "Update it: run pawl setup again or, if you installed it by hand, write the output of pawl server-script over the script that authorized_keys names.",
  }),
  format: ({ detail }) => ({
    what: `The root has format ${detail}, written by a later pawl.`,
    next: "Update pawl, and the installed server script if the key is restricted.",
  }),
  "missing-tool": ({ detail }) => ({
    what: `The server has no ${detail}.`,
    next: installTools,
  }),
  "unfit-tool": ({ detail }) => ({
    what: `The server's ${detail} lacks options that pawl needs.`,
    next: "Install bash 4.4, GNU coreutils 8.30 or uutils, GNU's findutils, grep and tar, and util-linux's flock.",
  }),
  busybox: ({ detail }) => ({
    what: `The server's ${detail} is BusyBox's, and BusyBox's tools lack options that pawl needs.`,
    next: `Install the full ones. ${alpinePackages}`,
  }),
  "no-proc": () => ({
    what: "The server has no /proc, or hides it from this user.",
    next: "It must run Linux. In a chroot or a jail, mount it there, as root: mount -t proc proc /proc",
  }),
  "no-dev-fd": () => ({
    what: "The server has no /dev/fd, which bash needs.",
    next: "Make it there, as root: ln -s /proc/self/fd /dev/fd",
  }),
  root: (reply) => ({
    what: `Cannot use the root ${named(reply)}.${said(reply)}`,
    next: "Create it on the server, and give it to the user who deploys.",
  }),
  "not-owner": (reply) => ({
    what: `pawl's state in ${named(reply)} belongs to another user.`,
    next: `Log in as the user who deploys. If that is this one, give it back, as root: chown -R USER ${shellWord(reply.detail ?? "")}`,
  }),
  protocol: (reply) => ({
    what: `The server did not take the request's ${named(reply)}.`,
    next: "Check that value, and that an installed server script is up to date.",
  }),
  inspect: (reply) => ({
    what: `The server could not check the files of ${reply.detail}.${said(reply)}`,
    next: "Try again, and check the server's disk and memory. A rollback or a recovery skips that check with --allow-damaged.",
  }),
  read: couldNot("read"),
  "read-back": couldNot("read back"),
  write: couldNot("write"),
};

function couldNot(action: string): Explain {
  return (reply) => ({
    what: `The server could not ${action} ${named(reply)}.${said(reply)}`,
    next: "Check its disk and permissions with pawl doctor.",
  });
}
