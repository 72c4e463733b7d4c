# shellcheck shell=bash
# Tests the server's tools beside the first request. Nothing is written or decided before the test has passed.

probe_descriptor=''

start_probe() {
  local tool
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || fail unfit-tool bash
  for tool in "${tools_needed[@]}"; do
    has_tool "$tool" || fail missing-tool "$tool"
  done
  exec {probe_descriptor}< <(probe_tools </dev/null 2>/dev/null)
}

await_probe() {
  local answer=''
  [[ $probe_descriptor ]] || return 0
  read -r -u "$probe_descriptor" answer
  exec {probe_descriptor}<&-
  probe_descriptor=''
  [[ $answer == fit ]] || fail unfit-tool "${answer:-bash}"
}
