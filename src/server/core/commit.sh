# The steps of the locked section, in their order. Each write is on disk before the next begins.

is_to_be_committed() {
  if ! decided admitted || has hold || ! may_write; then return 1; fi
  decided kind || decided freeze
}

# A rejection, or a decision that changes no state. What pawl did by itself is not worth a record then.
record_decision() {
  if is_held || has by_pawl || ! may_write || ! has_root; then return; fi
  if [[ ${state[project]} || -f journal.jsonl ]]; then append_record result; fi
}

write_intent() {
  if decided previews; then write_file .pawl/previews ''; fi
  if is_preview && [[ ${request[command]} == publish ]]; then renew_lease; fi
  if decided adopt; then name_adopted_release "${decision[adopt]}" "${decision[release]}"; fi
  # The binding waits in a file, so that a recovery can finish the switch.
  if decided project; then write_file .pawl/binding.next "${decision[project]}" "${decision[stream]}"; fi
  if decided recall; then recall_releases; fi
  # A freeze has no intent in the state, which may hold a switch's. Its record is there so that no change goes unrecorded.
  if decided kind; then
    decide previous "${state[live]}"
    open_intent "${request[op]}" "${decision[kind]}" "${decision[release]}" "${decision[generation]}" "${decision[step]-0}"
  fi
  append_record intent
  decide begun true
  flush_journal
  flush_directory . || fail write journal.jsonl
}

# Before the link: a stop between the two still shuts older pipelines out.
write_counter() {
  if decided kind && [[ ${state[counter]} != "${decision[generation]}" ]]; then
    write_file max-generation "${decision[generation]}"
  fi
}

# Before the link, so that the outgoing release's chunks are served throughout. These links alone are not flushed: they
# hold no state, and each switch sets them anew.
write_earlier() {
  if ! decided kind || is_preview; then return; fi
  if [[ ${decision[kind]} == publish ]]; then withdraw_releases "${decision[release]}"; fi
  link_earlier "${decision[release]}"
}

write_link() {
  local release=${decision[release]}
  if ! decided kind || decided leave_link || link_is "$release"; then return; fi
  if [[ $release ]]; then
    with_inode make_link "releases/$release" .pawl/current || fail write current
    move_into . .pawl/current || fail write current
  else
    rm -f -- current || fail write current
  fi
  flush_directory . || fail write current
}

write_settings() {
  if decided freeze; then
    write_freeze "${decision[freeze]}" "${decision[approved]}"
    return
  fi
  case ${decision[kind]} in
    reset)
      mark_before_reset
      # An approval no longer names the same pipeline.
      if [[ ${state[approved]} ]]; then write_freeze "${state[freeze]}" ''; fi
      ;;
    remove) write_removal ;;
  esac
  update_barred "${decision[kind]}" "${journal[live]}" "${decision[release]}"
  # A new root is uninitialised until this, so its init can simply be run again.
  if decided project || [[ ${decision[kind]} == reset ]]; then write_binding; fi
}

write_freeze() {
  local reason=$1 approved=$2
  if [[ $reason ]]; then
    write_file .pawl/freeze "$reason" "$approved"
    remove_file .pawl/approved
  elif [[ $approved ]]; then
    write_file .pawl/approved "$approved"
  else
    remove_file .pawl/approved
    remove_file .pawl/freeze
  fi
}

write_binding() {
  if [[ ! -f .pawl/binding.next ]]; then return; fi
  if [[ ! -s .pawl/format ]]; then write_file .pawl/format "$root_format"; fi
  rename .pawl/binding.next .pawl/binding || fail write .pawl/binding
  flush_directory .pawl || fail write .pawl/binding
}

read_back() {
  observe_files
  if decided kind && ! decided leave_link && ! link_is "${decision[release]}"; then fail read-back current; fi
}

write_result() {
  local roles=()
  if decided kind; then
    write_roles roles "${decision[kind]}" "${journal[live]}" "${state[live]}"
    complete_intent
    name_state
  fi
  append_record result
  flush_journal "${roles[@]}"
}
