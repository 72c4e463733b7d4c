# Tests the server's tools beside the first request. Nothing is written or decided before the test has passed.

probe_descriptor=''

start_probe() {
  local tool
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || fail unfit-tool bash
  [[ -e /proc/self/mountinfo ]] || fail no-proc
  [[ -e /dev/fd/0 ]] || fail no-dev-fd
  for tool in "${tools_needed[@]}"; do
    if has_tool "$tool"; then continue; fi
    rule_out_busybox
    fail missing-tool "$tool"
  done
  exec {probe_descriptor}< <(probe_tools </dev/null 2>/dev/null)
}

await_probe() {
  local answer=''
  if [[ -z $probe_descriptor ]]; then return; fi
  read -r -u "$probe_descriptor" answer
  exec {probe_descriptor}<&-
  probe_descriptor=''
  if [[ $answer == fit ]]; then return; fi
  rule_out_busybox
  fail unfit-tool "${answer:-bash}"
}

# Where BusyBox is the cause, mending one tool would only lead to the next.
rule_out_busybox() {
  local tool
  for tool in "${tools_needed[@]}"; do
    if is_busybox "$tool"; then fail busybox "$tool"; fi
  done
}
