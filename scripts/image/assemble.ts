// The image's one recipe: fills a directory with all that it holds. The Dockerfile and the image job both run it,
// as root in Node's Debian image.
import { chmodSync, chownSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installPackages } from "../debian.ts";
import { copyFromDebian, librariesOf } from "./debian-files.ts";
import { copyNode } from "./node.ts";

const PACKAGES = ["binutils", "ca-certificates", "icu-devtools", "libnss-unknown", "openssh-client", "zstd"];

const PROGRAMS: string[] = [
  // The client's. ssh reaches a jump host by running itself through sh.
  "sh ssh ssh-keygen zstd",
  // The server script's, for a target that is a local path.
  "bash base64 cat chgrp chmod comm cp cut dd df du env fallocate find flock grep gzip head ln mkdir mktemp mv nice",
  "nproc paste readlink realpath rm rmdir sha256sum sort split stat sync tail tar timeout touch tr uniq xargs",
  // The runner's, to start, log and cancel a job.
  "awk id ls sed sleep tee",
  // What hooks and a job's own lines expect.
  "[ basename chown date dirname echo expr false install md5sum mkfifo nohup od printenv printf pwd seq sha1sum",
  "sha512sum tac test true truncate uname unlink wc whoami yes",
].flatMap((names: string): string[] => names.split(" ").map((name: string): string => `/usr/bin/${name}`));

const DATA = [
  "/bin",
  "/etc/debian_version",
  "/etc/os-release",
  "/etc/ssl/certs/ca-certificates.crt",
  "/usr/share/doc/ca-certificates/copyright",
];

const root: string = process.argv[2] ?? "";
process.umask(0o022);
mkdirSync(root);
await installPackages(PACKAGES);

// ssh refuses to run under a uid that has no passwd entry; libnss-unknown makes one up.
const libraries: string[] = await librariesOf([...PROGRAMS, process.execPath], ["libnss_unknown.so.2"]);
await copyFromDebian([...PROGRAMS, ...libraries, ...DATA], root);
write("etc/nsswitch.conf", "passwd: files unknown\ngroup: files unknown\nhosts: files dns\n");
write("etc/passwd", "root:x:0:0::/root:/bin/bash\npawl:x:1000:1000::/home/pawl:/bin/bash\n");
write("etc/group", "root:x:0:\npawl:x:1000:\n");

makeDirectory("root", 0o700);
makeDirectory("home/pawl", 0o755);
chownSync(join(root, "home/pawl"), 1000, 1000);
makeDirectory("tmp", 0o1777);
makeDirectory("var/tmp", 0o1777);

write("usr/local/bin/pawl", readFileSync("dist/pawl.cjs"), 0o755);
write("usr/share/doc/pawl/LICENSE", readFileSync("LICENSE"));
write("usr/share/doc/node/LICENSE", readFileSync("/usr/local/LICENSE"));
await copyNode(join(root, "usr/local/bin/node"));

function write(path: string, content: string | Buffer, mode: number = 0o644): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content, { mode });
}

function makeDirectory(path: string, mode: number): void {
  mkdirSync(join(root, path), { recursive: true });
  chmodSync(join(root, path), mode);
}
