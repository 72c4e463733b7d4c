// Setup's file in nginx's settings: the block, what it was made for, and a checksum that shows a person's edit.
import { hash } from "node:crypto";
import * as z from "zod/mini";
import { parseJson } from "../../base/json.ts";
import { urlOf } from "../../web/address.ts";
import { type Block, kinds } from "../../web/block.ts";
import { ownersFileOf } from "../../web/nginx.ts";

const choicesSchema = z.object({
  url: z.string(),
  kind: z.enum(kinds),
  webRoot: z.optional(z.string()),
  hasPassword: z.boolean(),
});

export type Choices = z.output<typeof choicesSchema>;

export interface OwnFile {
  path: string;
  text: string;
  choices: Choices | undefined;
  isEdited: boolean;
}

export function ownFileText({ address, kind, webRoot, login, root }: Block, block: string): string {
  const choices: Choices = { url: urlOf(address), kind, webRoot, hasPassword: login !== undefined };
  return withChecksum(`# pawl setup wrote this file, and brings it up to date unless it has been edited.
# Your own settings for the site go into ${ownersFileOf(root)}.
# Made for: ${JSON.stringify(choices)}

${block}`);
}

export function readOwnFile(path: string, text: string): OwnFile {
  const choices = choicesSchema.safeParse(parseJson(/^# Made for: (.*)/m.exec(text)?.[1] ?? "")).data;
  return { path, text, choices, isEdited: text !== withChecksum(text.replace(/# Checksum: \w+\n$/, "")) };
}

function withChecksum(text: string): string {
  return `${text}# Checksum: ${hash("sha256", text).slice(0, 16)}\n`;
}
