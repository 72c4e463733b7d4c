// Pushes the directory that assemble.ts filled as this commit's image. Nothing here needs a privilege.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { installPackages } from "../debian.ts";
import { writeLayout } from "./layout.ts";

const registryVariable = z.string("is not set. Turn on this project's container registry.");
const variables = z
  .object({
    CI_REGISTRY: registryVariable,
    CI_REGISTRY_IMAGE: registryVariable,
    CI_REGISTRY_USER: registryVariable,
    CI_REGISTRY_PASSWORD: registryVariable,
    CI_COMMIT_SHA: z.string("is not set."),
    CI_SERVER_TLS_CA_FILE: z.string().default(""),
    ADDITIONAL_CA_CERT_BUNDLE: z.string().default(""),
    IMAGE_COMPRESSION: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(["zstd", "gzip"], "must be zstd or gzip.")),
  })
  .safeParse(process.env);
if (!variables.success) stop(`${String(variables.error.issues[0]?.path[0])} ${variables.error.issues[0]?.message}`);
const env = variables.data;

const image: string = `${env.CI_REGISTRY_IMAGE}:${env.CI_COMMIT_SHA}`;
const work: string = mkdtempSync(join(tmpdir(), "pawl-push-"));
await installPackages(["skopeo"]);

// The runner hands over GitLab's own chain, which is usually the registry's too.
const authorities: string[] = [env.CI_SERVER_TLS_CA_FILE, env.ADDITIONAL_CA_CERT_BUNDLE].map(textOf);
writeFileSync(join(work, "ca.crt"), authorities.join("\n"));
const login = ["login", "--cert-dir", work, "--username", env.CI_REGISTRY_USER, "--password-stdin", env.CI_REGISTRY];
await skopeo(login, env.CI_REGISTRY_PASSWORD);

await writeLayout(process.argv[2] ?? "", join(work, "layout"), env.IMAGE_COMPRESSION);
const copy = ["copy", "--dest-cert-dir", work, "--preserve-digests", "--retry-times", "3"];
await skopeo([...copy, `oci:${join(work, "layout")}`, `docker://${image}`]);
console.log(`Pushed ${image}`);

/** A CI/CD variable holds its text, or the path of a file that does. */
function textOf(variable: string): string {
  return existsSync(variable) ? readFileSync(variable, "utf8") : variable;
}

async function skopeo(args: readonly string[], input: string = ""): Promise<void> {
  const options = {
    input,
    stdout: "inherit",
    reject: false,
    env: { REGISTRY_AUTH_FILE: join(work, "auth.json") },
  } as const;
  const { failed, stderr } = await execa("skopeo", args, options);
  if (!failed) return;
  const untrusted = stderr.includes("unknown authority");
  stop(untrusted ? `${stderr}\nPut the registry's CA in the CI/CD variable ADDITIONAL_CA_CERT_BUNDLE.` : stderr);
}

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}
