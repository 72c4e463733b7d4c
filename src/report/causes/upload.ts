import { type Messages, named, said } from "../message.ts";

/** Why an upload did not become a release. */
export const uploadMessages: Messages<"upload"> = {
  "shared-missing": (reply) => ({
    what: `The shared path ${named(reply)} looks like a file, and is not in the root's shared directory.`,
    next: "Create it there. For a directory, end the path with a slash.",
  }),
  "shared-collision": (reply) => ({
    what: `The shared path ${named(reply)} collides with the build.`,
    next: "Only a directory may be at a shared path: take that file or link out of the build.",
  }),
  "seed-link": (reply) => ({
    what: `The build's ${named(reply)} would start the shared directory, but has a link that leads out of it.`,
    next: "Take that link out of the build, or make the directory in the root's shared directory yourself.",
  }),
  "writable-collision": (reply) => ({
    what: `The writable path ${named(reply)} is a file, holds the web root, or is at or below a link or a shared path.`,
    next: "Name a plain directory of the release.",
  }),
  unshare: (reply) => ({
    what: `${reply.detail} shares files with other releases, and needs copies before a hook may run for it.${said(reply)}`,
    next: "Run pawl doctor to check the free space and the permissions, or give publish the build directory.",
  }),
  "web-root": (reply) => ({
    what: `The web root ${named(reply)} is not a directory in the build.`,
    next: "Check --web-root.",
  }),
  archive: () => ({
    what: "The upload held more than plain files, directories and links that stay inside.",
    next: "Check the build directory.",
  }),
  digest: () => ({
    what: "What arrived does not have the build's digest: the build changed during the upload.",
    next: "Let the build finish first.",
  }),
  "base-altered": ({ detail }) => ({
    what: `${detail} kept changing on the server during the upload.`,
    next: "Find what writes into it, and try again.",
  }),
  upload: (reply) => ({
    what: `The upload failed on the server, and was removed.${said(reply)}`,
    next: "Run pawl doctor to check the free space and the permissions.",
  }),
};
