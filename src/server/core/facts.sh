# The facts that replies carry. The client writes the sentences.

send_facts() {
  local passport
  if [[ ${request[command]} != survey ]]; then
    await_probe
    send_past
  fi
  if ! state_is settled; then
    load_rest
    send_repair_facts
  fi
  read_passport passport "${state[live]}"
  send outcome "${decision[outcome]}" cause "${decision[cause]}" detail "${decision[detail]}" \
    release "${decision[release]}" previous "${decision[previous]}" \
    state "${state[name]}" link "${state[link]}" live "${state[live]}" generation "${state[counter]}" \
    project "${state[project]}" stream "${state[stream]}" freeze "${state[freeze]}" approved "${state[approved]}" \
    root "$root_path" restricted "$session_restricted" passport "$passport" recorded_live "${journal[live]}" \
    last_switch "${journal[last]}" position_step "${journal[step]}"
  send_each undone "${journal_undone[@]}"
  if holds_previews; then send holds_previews true; fi
  if has identify; then send_identity; fi
  if needs_upkeep; then send upkeep true; fi
}

# The releases that have been live, and where a person's rollback would go.
send_past() {
  local release target release_commit previous_commit
  for release in "${journal_past[@]}"; do
    send past "$release"
    if [[ ! -d releases/$release ]]; then send gone "$release"; fi
  done
  if has hold; then send_withdrawn; fi
  find_undo_target target
  if [[ -d releases/$target ]]; then send rollback_target "$target"; fi
  read_commit release_commit "${decision[release]}"
  read_commit previous_commit "${decision[previous]:-${state[live]}}"
  send release_commit "$release_commit" previous_commit "$previous_commit"
}

# The same for two targets only if they lead to one root, which need not exist yet.
send_identity() {
  local boot inode existing=$root_path
  until [[ -e $existing/ ]]; do existing=${existing%/*}; done
  read_line boot /proc/sys/kernel/random/boot_id
  inode=$(stat -c %d:%i -- "$existing/") || fail read "$root_path"
  send identity "$boot $inode ${root_path#"$existing"}"
}

send_repair_facts() {
  local evidence text mode
  weigh_evidence evidence
  send evidence "$evidence" recorded_generation "${journal[known]:+${journal[generation]}}"
  if [[ ${state[link]} != @(none|directory) ]]; then
    text=$(readlink -- current) || fail read current
    send link_text "$text"
  fi
  if has_intent; then
    text=$(find_record "${journal[intent_op]}" intent) || fail read journal.jsonl
    send intent "$text"
  fi
  if state_is uninitialised; then
    if ! evidence_suffices "$evidence"; then send needs_generation true; fi
    if ever_published; then send published true; fi
    return
  fi
  for mode in finish restore keep; do
    if mode_applies $mode; then send choice $mode; fi
  done
}

# What the HTTP check compares with: the live release's marker, text and page, and those of the release before.
send_check_facts() {
  local live=${state[live]} replaced=${journal_past[0]-} marker text
  if ! has page || [[ -z $live ]]; then return; fi
  if [[ $replaced ]]; then
    read_line text ".pawl/meta/$replaced.meta/check-body"
    send previous_check_body "$text"
    send_page_hash previous_page "$replaced"
    read_marker marker "$replaced"
    send previous_web_root "${marker%/*}"
    send_hints previous_hints "$replaced"
    if [[ ! earlier/1 -ef releases/$replaced ]]; then send previous_unlinked true; fi
  fi
  read_line text ".pawl/meta/$live.meta/check-body"
  send check_body "$text"
  send_page_hash page "$live"
  send_hints hints "$live"
  if [[ ${journal[last]} != publish ]]; then send returned true; fi
  read_marker marker "$live"
  if [[ $marker ]]; then
    marker_body text "$live" "$marker"
    send marker "${marker##*/}" marker_body "$text" web_root "${marker%/*}"
  fi
}

send_hints() {
  local key=$1 release=$2 hints
  read_line hints ".pawl/meta/$release.meta/hints"
  send "$key" "$hints"
}

send_page_hash() {
  local key=$1 release=$2 web_root page sum
  find_web_root web_root "$release"
  page=$web_root/${request[page]}
  if [[ -f $page && -r $page ]]; then
    sum=$(hash_input <"$page") || fail read "$page"
    send "$key" "$sum"
  fi
}

send_front_page() {
  local page
  find_front_page page "${state[live]}"
  send front_page "$page"
}

# For a dry run: what is live now, and what would be.
send_manifests() {
  local release=${decision[release]}
  if [[ ${state[live]} ]]; then send_output before manifest_of "${state[live]}"; fi
  if [[ $release && -d releases/$release ]]; then send_output after manifest_of "$release"; fi
}
