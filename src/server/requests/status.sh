# shellcheck shell=bash

serve_status() {
  local path passport names=()
  observe_at_rest
  require_own_binding || return 0
  ! require_settled || admit 'done'
  for path in releases/*; do
    [[ -d $path ]] || continue
    is_name "${path#*/}" || continue
    read_passport passport "${path#*/}"
    send_role "${path#*/}" "$passport"
    names+=("${path#*/}")
  done
  send_leftovers
  if holds_previews && ! is_preview; then send_previews; fi
  has_root || return 0
  [[ -f journal.jsonl ]] || return 0
  send_output journal last_lines "${request[limit]-0}" journal.jsonl
  ((${#names[@]} == 0)) || send_output switches find_switches "${names[@]}" "${journal_past[@]:0:1}"
}

# Prints the latest results that left one of these releases live, in one pass over the journal.
find_switches() {
  local release patterns=()
  local switch='"event":"result","command":"(publish|rollback|recover|init)","outcome":"(accepted|rolled-back|done)","(previous|release)"'
  for release; do patterns+=(-e "\"release\":\"$release\""); done
  filter_lines -F "${patterns[@]}" journal.jsonl | filter_lines -E "$switch" | last_lines 2000
}

send_role() {
  local release=$1 passport=$2 role=other
  if [[ $release == "${state[live]}" ]]; then
    role=live
  elif is_undone "$release"; then
    role=rolled-back
  elif is_in_journal "$release" || was_ever_live "$release"; then
    role=previous
  elif [[ $passport ]]; then
    role=staged
  fi
  send releases "$release $role $passport"
}
