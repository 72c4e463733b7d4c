import { type Messages, named, said } from "../message.ts";
import { explainLostState, howToMakeLink } from "../unsettled.ts";

/** Why a root cannot be initialised. */
export const initMessages: Messages<"init"> = {
  "no-project": () => ({
    what: "The root needs a project.",
    next: "Pass --project, as GITLAB_HOST/PROJECT_ID if pipelines will publish here, or run the init job.",
  }),
  "no-generation": () => ({
    what: "Nothing on the server says which pipelines to shut out.",
    next: "Pass --generation N, the highest pipeline id that must not publish: 0 for an empty root.",
  }),
  "state-lost": explainLostState,
  zero: () => ({
    what: "Generation 0 would let any old pipeline in, and this root has a site or a history.",
    next: "Pass the id of the last pipeline that published here, or a higher one.",
  }),
  "current-is-directory": (reply) => ({ what: howToMakeLink(reply) }),
  "served-root": (reply) => ({
    what: `The target holds a site's own ${named(reply)}, so a web server seems to serve it. It would serve pawl's journal and shared files too.`,
    next: "Give the target a new directory beside it, such as /srv/site, copy the site in with --adopt, and serve the new root's current.",
  }),
  "inside-root": (reply) => ({
    what: `The target lies inside the root ${named(reply)}, which could serve or remove its files.`,
    next: "Give the target a directory of its own, beside that one.",
  }),
  "has-current": () => ({
    what: "The root already has a current link.",
    next: "Leave out --adopt: init then adopts the site that it points at.",
  }),
  "adopt-missing": (reply) => ({
    what: `${named(reply)} is not a directory on the server.`,
    next: "Give --adopt the directory that the web server serves now.",
  }),
  "adopt-contains-root": (reply) => ({
    what: `${named(reply)} holds pawl's own files.`,
    next: "Give the target a new directory beside the old site, and adopt the old one.",
  }),
  adopt: (reply) => ({
    what: `Could not copy ${named(reply)}.${said(reply)}`,
    next: "Check its permissions and the free space.",
  }),
};
