import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { freePort, startDaemon } from "./daemon.ts";

const [USER, PASSWORD] = ["gitlab-ci-token", "job-token-of-the-test"];

/** Debian's docker-registry on loopback, behind a password and a private CA. It keeps its images in `storage`. */
export async function startRegistry(storage) {
  const dir = mkdtempSync(join(tmpdir(), "pawl-registry-"));
  const [certificates, port] = [join(dir, "certificates"), await freePort()];
  const run = execa({ cwd: dir });
  const newKey = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"];
  const leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
  const ca = join(certificates, "ca.crt");
  mkdirSync(certificates);
  await run`openssl ${newKey} -subj /CN=ca -keyout ca.key -out ${ca}`;
  await run`openssl ${newKey} -subj /CN=registry ${leaf} -CA ${ca} -CAkey ca.key -keyout tls.key -out tls.crt`;
  // The lowest cost: the registry checks the password again for every request.
  await run`htpasswd -cbB -C 4 passwords ${USER} ${PASSWORD}`;
  const config = {
    version: "0.1",
    log: { level: "error", accesslog: { disabled: true } },
    storage: { filesystem: { rootdirectory: storage ?? join(dir, "storage") } },
    http: { addr: `127.0.0.1:${port}`, tls: { certificate: join(dir, "tls.crt"), key: join(dir, "tls.key") } },
    auth: { htpasswd: { realm: "registry", path: join(dir, "passwords") } },
  };
  writeFileSync(join(dir, "config.yml"), stringify(config));
  const daemon = await startDaemon("docker-registry", ["serve", join(dir, "config.yml")], port);
  const access = [`--cert-dir=${certificates}`, `--creds=${USER}:${PASSWORD}`];
  return {
    port,
    host: `127.0.0.1:${port}`,
    user: USER,
    password: PASSWORD,
    ca,
    /** The options that let podman or skopeo in. */
    access,
    /** The layers of an image that it holds, as its manifest lists them. */
    async layersOf(image) {
      return JSON.parse((await execa("skopeo", ["inspect", "--raw", ...access, `docker://${image}`])).stdout).layers;
    },
    async stop() {
      await daemon.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
