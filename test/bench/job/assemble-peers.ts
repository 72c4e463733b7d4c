// Makes each peer's smallest image, in the way that pawl's is made. It runs in the base image, as
// `assemble-peers.ts OUTPUT SHIPIT`, where SHIPIT is the directory that holds Shipit's node_modules.
import { existsSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { installPackages } from "../../../scripts/debian.ts";
import { copyFromDebian, librariesOf } from "../../../scripts/image/debian-files.ts";
import { writeLayout } from "../../../scripts/image/layout.ts";
import { copyNode } from "../../../scripts/image/node.ts";

const [output, shipit] = process.argv.slice(2);
await installPackages(["binutils", "git", "icu-devtools", "openssh-client", "rsync", "zstd"]);
await installPackages(["capistrano", "ruby-bcrypt-pbkdf", "ruby-ed25519"]);

await assemble("rsync", {});
await assemble(
  "shipit",
  { programs: ["git"], libraries: await librariesOf([process.execPath, "/bin/sh"], []) },
  async (root) => {
    mkdirSync(join(root, "usr/local/bin"), { recursive: true });
    await copyNode(join(root, "usr/local/bin/node"));
    await execa("cp", ["-a", "--parents", shipit, root]);
  },
);
const { stdout: native } = await execa("ruby", ["-e", 'puts RbConfig::CONFIG["archlibdir"]']);
const rubyDirectories = [
  "/usr/lib/ruby",
  "/usr/share/rubygems-integration",
  `${native}/ruby`,
  `${native}/rubygems-integration`,
];
const files = rubyDirectories.filter(existsSync).flatMap(filesUnder);
const extensions = files.filter((path) => path.endsWith(".so"));
await assemble("capistrano", {
  programs: ["env", "ruby"],
  files: ["/usr/bin/cap", ...files],
  libraries: await librariesOf(extensions, []),
});

async function assemble(name, { programs = [], files = [], libraries = [] }, addMore = () => {}) {
  const root = mkdtempSync("/tmp/root-");
  // The runner needs sh and grep.
  const paths = ["sh", "grep", "ssh", "rsync", ...programs].map((program) => `/usr/bin/${program}`);
  await copyFromDebian(
    ["/bin", "/etc/passwd", ...paths, ...files, ...libraries, ...(await librariesOf(paths, []))],
    root,
  );
  await addMore(root);
  await writeLayout(root, join(output, name), "zstd");
}

function filesUnder(dir) {
  const paths = readdirSync(dir, { recursive: true }).map((name) => join(dir, name));
  return paths.filter((path) => existsSync(path) && !/\.(md|rdoc|rbs)$/.test(path));
}
