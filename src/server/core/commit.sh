# shellcheck shell=bash
# The steps of the locked section, in their order. Each write is on disk before the next begins.

is_to_be_committed() {
  decided admitted || return
  ! has hold || return
  may_write || return
  decided kind || decided freeze
}

# A rejection, or a decision that changes no state.
record_decision() {
  ! is_held || return 0
  # Nobody asked for it, and there was nothing to do.
  ! has own || return 0
  may_write || return 0
  has_root || return 0
  [[ -z ${state[project]} && ! -f journal.jsonl ]] || append_record result
}

write_intent() {
  ! decided previews || mark_previews_root
  if is_preview && [[ ${request[command]} == publish ]]; then renew_lease; fi
  ! decided adopt || name_adopted_release "${decision[adopt]}" "${decision[release]}"
  # The binding waits in a file, so that a recovery can finish the switch.
  ! decided project || write_file .pawl/binding.next "${decision[project]}" "${decision[stream]}"
  ! decided recall || recall_releases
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
  decided kind || return 0
  [[ ${state[counter]} == "${decision[generation]}" ]] || write_file max-generation "${decision[generation]}"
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
    remove_files current || fail write current
  fi
  flush_directory . || fail write current
}

write_settings() {
  if decided freeze; then
    write_freeze "${decision[freeze]}" "${decision[approved]}"
    return
  fi
  if [[ ${decision[kind]} == reset ]]; then
    mark_before_reset
    # An approval no longer names the same pipeline.
    [[ -z ${state[approved]} ]] || write_freeze "${state[freeze]}" ''
  fi
  [[ ${decision[kind]} != remove ]] || write_removal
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
  [[ -f .pawl/binding.next ]] || return 0
  [[ -s .pawl/format ]] || write_file .pawl/format "$root_format"
  rename .pawl/binding.next .pawl/binding || fail write .pawl/binding
  flush_directory .pawl || fail write .pawl/binding
}

read_back() {
  observe_files
  decided kind || return 0
  decided leave_link || link_is "${decision[release]}" || fail read-back current
}

write_result() {
  local lives=()
  if decided kind; then
    record_lives lives "${decision[kind]}" "${journal[live]}" "${state[live]}"
    complete_intent
    name_state
  fi
  append_record result
  flush_journal "${lives[@]}"
}
