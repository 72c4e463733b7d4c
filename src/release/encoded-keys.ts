// Private keys in base64, as CI variables, Kubernetes secrets and inline source maps hold them.
import { createPrivateKey } from "node:crypto";

const keyWord: string = "PRIVATE KEY";

/** Base64 encodes three bytes at a time, so the word has three spellings. Each leaves out the letters in `before`. */
const spellings: readonly { before: string; encoded: Buffer }[] = [0, 1, 2].map((skipped: number) => ({
  before: keyWord.slice(0, skipped),
  encoded: Buffer.from(btoa(keyWord.slice(skipped, skipped + 9))),
}));

/** For each place where the content has the words of a key's first line in base64: that line and what follows it. */
export function* decodeAtKeyWords(content: Buffer, length: number): Generator<string> {
  for (const { before, encoded } of spellings) {
    for (let at = content.indexOf(encoded); at !== -1; at = content.indexOf(encoded, at + 1)) {
      const text = content.toString("latin1", at, at + length).replace(/\\+[rn]|\\+(?=\/)/g, "");
      yield `-----BEGIN ${before}${Buffer.from(text, "base64").toString("latin1")}`;
    }
  }
}

/** The bytes of a file that is nothing but base64. */
export function decodeWholeFile(content: Buffer): Buffer | undefined {
  const isBase64 = (length?: number): boolean => /^[A-Za-z\d+/=\s]{60,}$/.test(content.toString("latin1", 0, length));
  return isBase64(60) && isBase64() ? Buffer.from(content.toString("latin1"), "base64") : undefined;
}

/** Whether these bytes are what a key has between its BEGIN and END lines. */
export function isBareKey(key: Buffer): boolean {
  if (key.toString("latin1", 0, 15) === "openssh-key-v1\0") return true;
  // DER starts with this. Trying a file costs most of a millisecond, and a list of numbers is base64 too.
  if (key[0] !== 0x30) return false;
  return (["pkcs8", "pkcs1", "sec1"] as const).some((type): boolean => {
    try {
      return createPrivateKey({ key, format: "der", type }).type === "private";
    } catch {
      return false;
    }
  });
}
