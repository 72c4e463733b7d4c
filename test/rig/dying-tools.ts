import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./pawl.ts";
import { writeTree } from "./tree.ts";

// A process is known by its program, the script's call stack, and how many came before it from there.
const wrapperIn = (dir) => `#!/bin/sh
call="\${0##*/} $PLACE"
if [ -z "$VICTIM" ]; then
  echo "$call" >>${dir}/notes/calls
elif [ "$call" = "$VICTIM" ]; then
  set -C; turn=0
  until true >${dir}/notes/$turn; do turn=$((turn + 1)); done 2>/dev/null
  if [ $turn = "$TURN" ]; then echo "\${0##*/} $*" >${dir}/notes/killed; kill -KILL $$; fi
fi
exec "/usr/bin/\${0##*/}" "$@"`;

/**
 * Finds every outside process of a run of the server script, and kills one of them in another. `run` gets Bash that must
 * run before the script.
 */
export function makeToolKiller() {
  const dir = scratch();
  const notes = join(dir, "notes");
  writeTree(dir, { wrapper: { executable: wrapperIn(dir) }, all: {} });
  for (const name of readdirSync("/usr/bin")) symlinkSync("../wrapper", join(dir, "all", name));

  const preludeFor = (wrappers, variables = "") => {
    rmSync(notes, { recursive: true, force: true });
    mkdirSync(notes);
    chmodSync(notes, 0o777);
    return `export PATH=${dir}/${wrappers}:$PATH PLACE= ${variables}; set -T; trap 'PLACE="$LINENO \${BASH_LINENO[*]}"' DEBUG`;
  };
  return {
    async trace(run) {
      const result = await run(preludeFor("all"));
      const calls = readFileSync(join(notes, "calls"), "utf8").split("\n").slice(0, -1);
      const turnOf = (call, index) => calls.slice(0, index).filter((other) => other === call).length;
      return { result, processes: calls.map((call, index) => ({ call, turn: turnOf(call, index) })) };
    },
    /** `killed` is the command line of the process, if it was started. */
    async kill({ call, turn }, run) {
      const [name] = call.split(" ");
      if (!existsSync(join(dir, `only-${name}`))) writeTree(dir, { [`only-${name}/${name}`]: { link: "../wrapper" } });
      const result = await run(preludeFor(`only-${name}`, `VICTIM='${call}' TURN=${turn}`));
      return { result, killed: existsSync(join(notes, "killed")) && readFileSync(join(notes, "killed"), "utf8") };
    },
  };
}
