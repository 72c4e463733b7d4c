import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { until } from "./daemon.ts";
import { firstOutputOf } from "./enclosure.ts";
import { needRoot } from "./namespace.ts";
import { startNetwork } from "./network.ts";

test("a server that is rented without IPv6 has none, over SSH too", { timeout: 900_000 }, async (context) => {
  needRoot(context);
  const network = await startNetwork();
  onTestFinished(network.stop);
  await Promise.all([network.rent("both.example.com"), network.rent("old.example.com", { ipv6: false })]);
  const openSocket = async (host) =>
    (await network.laptop(`ssh ${host} perl`, { input: 'socket(my $s, 10, 1, 0) ? print "open" : print $!' })).stdout;
  expect(await openSocket("both.example.com")).toBe("open");
  expect(await openSocket("old.example.com")).toBe("Address family not supported by protocol");
});

test("nothing is left of an enclosure whose test was killed", async (context) => {
  needRoot(context);
  const script = `const { startEnclosure } = await import(process.argv[1]);
    const { dir, pid, cgroup, start } = await startEnclosure();
    await start(["sh", "-c", 'mkdir "$0/inner" && echo $$ > "$0/inner/cgroup.procs" && setsid -f sleep infinity', cgroup], { stdio: "ignore" });
    console.log(JSON.stringify([dir, cgroup, "/proc/" + pid]));`;
  const enclosure = fileURLToPath(new URL("enclosure.ts", import.meta.url));
  const doomed = execa("node", ["--import=tsx", "--input-type=module", "--eval", script, enclosure], { reject: false });
  const paths = JSON.parse(await firstOutputOf(doomed));
  expect(paths.filter(existsSync)).toEqual(paths);
  doomed.kill("SIGKILL");
  // The kernel removes no cgroup that still has a process.
  await until(() => !paths.some(existsSync));
});
