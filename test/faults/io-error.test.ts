import { expect, test } from "vitest";
import { sampleOf } from "../rig/breadth.ts";
import { runScript } from "../rig/script.ts";
import { scenarios, setUp } from "./scenarios.ts";

const calls = "write,fsync,fdatasync,syncfs,copy_file_range,/^(rename|symlink|link|mkdir|unlink)";

// Each command that writes takes one byte. The one that gets "!" runs with its system calls failing.
// Filters count only when they write to a file. A builtin cannot be traced alone, so printf gets a full device.
const prelude = `exec 30<&3 3<&-
struck() { local turn; read -r -N 1 -u 30 turn && [[ $turn == ! ]] && builtin printf '%s ' "$@" in "\${FUNCNAME[@]}" >&30; }
faulty() {
  if struck "$@"; then
    strace -f -o /dev/null -e 'trace=${calls}' -e 'inject=${calls}:error=EIO' "$@"
  else command "$@"; fi
}
dd() { if [[ $* == *fsync* ]]; then faulty dd "$@"; else command dd "$@"; fi; }
for tool in cp ln mkdir mv rm sync tar; do eval "$tool() { faulty $tool \\"\\$@\\"; }"; done
for tool in cat cut gzip sort xargs; do
  eval "$tool() { if [[ -f /dev/fd/1 ]]; then faulty $tool \\"\\$@\\"; else command $tool \\"\\$@\\"; fi; }"
done
printf() {
  if [[ $1 != -v && -f /dev/fd/1 ]] && struck printf "$@"; then builtin printf "$@" >/dev/full; else builtin printf "$@"; fi
}`;

// Commands that may have nothing to write, writes that have a second way, and those that no outcome depends on.
const harmless =
  /^(mkdir -p|cut|sort|xargs|rm) |^printf .* (write_file|printf lock) | (with_inode|place_hook_files|write_role|inspect_and_relist|write_earlier|search_earlier|probe_tools|keep_up) /;

const names = sampleOf(Object.keys(scenarios), /^(publish|rollback)$/);

test.for(names)("%s survives an I/O error at each write", { timeout: 600_000 }, async (name) => {
  const { site, input, goal, rewind, expectRecoverable } = await setUp(scenarios[name]);
  const before = site.live();
  const outcomes = [];
  for (;;) {
    let struck = "";
    const control = (socket) =>
      socket
        .on("data", (text) => {
          struck += text;
        })
        .end(`${".".repeat(outcomes.length)}!`);
    rewind();
    const { outcome } = (await runScript(input, { prelude, control })).at(-1);
    if (!struck) break;
    outcomes.push(outcome);
    if (!harmless.test(struck)) expect.soft(outcome, struck).toMatch(/^(failed|unknown)$/);
    // An adopted copy is not served until init has succeeded and the web server is pointed at it.
    if (outcome === "failed" && before) expect(site.live(), struck).toBe(before);
    expect.soft(outcome, struck).toMatch(/^(failed|unknown|accepted|rolled-back|done)$/);
    const live = site.live()?.replace(/^adopted.*/, "");
    const state = await expectRecoverable().catch((error) => {
      throw new Error(`An error in ${struck}`, { cause: error });
    });
    if (outcome !== "failed" && outcome !== "unknown") expect([state, live], struck).toEqual(["settled", goal]);
  }
  console.info(`${name}: ${outcomes.length} I/O errors, giving ${[...new Set(outcomes)].join(", ")}`);
  expect(outcomes).toContain(name.startsWith("init") ? "failed" : "unknown");
});
