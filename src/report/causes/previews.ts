import { type Messages, named } from "../message.ts";

/** Why a request does not fit the kind of root, or the preview that it names. */
export const previewMessages: Messages<"previews"> = {
  "holds-previews": ({ request }) => ({
    what: "The root holds previews, and no site of its own.",
    next:
      request.command === "init"
        ? "Pass --previews, or give the site a root of its own."
        : "Name one with --preview, or check the target: a site needs a root of its own.",
  }),
  "holds-site": () => ({
    what: "The root holds a site, so it takes no previews.",
    next: "Check the target. Previews need a root and a key of their own: make that root with pawl init --previews.",
  }),
  "no-preview": ({ request }) => ({
    what: `There is no preview ${request.preview}.`,
    next: "Run pawl status without --preview to list them. The first publish makes one.",
  }),
  "preview-link": (reply) => ({
    what: `${named(reply)} is a link, which could lead out of the root.`,
    next: "Remove the link on the server. To keep previews on another disk, move the whole root.",
  }),
};
