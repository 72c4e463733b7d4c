# status: the releases, the previews and the end of the journal. It only reads.

serve_status() {
  local path release role passport releases=()
  observe_at_rest
  require_binding_if_bound || return 0
  if require_settled; then admit 'done'; fi
  for path in releases/*; do
    release=${path#*/}
    if [[ -d $path ]] && is_name "$release"; then
      read_role role "$release"
      read_passport passport "$release"
      send releases "$release"$'\n'"$role"$'\n'"$passport"
      if [[ -z $passport ]] && is_pawls_release "$release"; then send unrecorded "$release"; fi
      releases+=("$release")
    fi
  done
  send_leftovers
  if holds_previews; then send_previews; fi
  if has_root && [[ -f journal.jsonl ]]; then
    send_output journal tail -n "${request[limit]-0}" journal.jsonl
    if ((${#releases[@]})); then send_output switches find_switches "${releases[@]}" "${journal_past[@]:0:1}"; fi
  fi
}

# Prints the latest results that left one of these releases live, in one pass over the journal.
find_switches() {
  local release patterns=()
  local switch='"event":"result","command":"(publish|rollback|recover|init)","outcome":"(accepted|rolled-back|done)","(previous|release)"'
  for release; do patterns+=(-e "\"release\":\"$release\""); done
  filter_lines -F "${patterns[@]}" journal.jsonl | filter_lines -E "$switch" | tail -n 2000
}
