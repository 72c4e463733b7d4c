# What follows the removal of a preview, and the sweep that removes those for which no stop came.

# The part of the locked section. What people had said about the preview goes with it.
write_removal() {
  if [[ ${journal[live]} ]] && has_hook after-switch; then ensure_file .pawl/hook-owed; fi
  rm -f -- .pawl/{freeze,approved,barred} || fail write .pawl/freeze
  : >lease || fail write lease
}

# It is owed until it has passed, so that a retry runs it again, and a second removal does not.
run_removal_hook() {
  local removed=${journal_past[0]-}
  if [[ ! -e .pawl/hook-owed || ${state[live]} ]]; then return 0; fi
  if has_hook after-switch; then
    if use_release "$removed"; then unshare_for_hook "$removed"; fi
    run_hook after-switch '' "$removed" || return
  fi
  rm -f -- .pawl/hook-owed
}

# Frees a removed preview's space. What is in use or mounted stays, and so does the lease, for a later sweep.
clear_preview() {
  local path
  if ! has_ended lease; then return; fi
  announce retire unknown
  sweep_abandoned_uploads
  # Retention knows only releases that have records.
  for path in releases/*; do
    if is_name "${path#*/}"; then ensure_directories ".pawl/meta/${path#*/}.meta"; fi
  done
  retire_releases choose_all
  clear_retired
  if is_empty_preview && try_lock 0; then
    if has_ended lease && is_empty_preview; then rm -f -- lease; fi
    unlock
  fi
}

is_empty_preview() {
  local rest=(.pawl/meta/* .pawl/uploads/* releases/.*.waste)
  ((${#rest[@]} == 0))
}

# It starts no process for a preview that is not due. What goes wrong with one is left for the next publish.
sweep_previews() {
  local path name
  local -A swept=([${preview_name:-.}]=true)
  for path in "$root_path"/previews/*/{lease,.pawl/hook-owed}; do
    name=${path#"$root_path"/previews/} name=${name%%/*}
    if [[ ${swept[$name]-} ]] || ! is_preview_name "$name"; then continue; fi
    if [[ $path == */hook-owed ]] || has_ended "$path" || has_expired "$path"; then
      swept[$name]=true
      quietly sweep_preview "$name"
    fi
  done
}

sweep_preview() {
  enter_preview "$1"
  observe
  by_pawl remove '"It outlived its --keep-days"' end_preview
  stop_using_releases
  clear_preview
}

end_preview() {
  if has_expired lease; then
    wait_briefly
    free_reserve_if_full
    settle admit_expiry || return 0
    note expired "$preview_name"
  fi
  run_removal_hook
  remove_workspace
}

# Enough for the two records of a removal.
reserve_for_removal() { reserve_for_journal 8192; }

# Previews have no spare files of their own. A removal is how room is made, so it may use up the root's.
free_reserve_if_full() {
  local space bytes inodes all_inodes
  space=$(free_space .) || fail read .
  read_numbers "$space" bytes inodes all_inodes
  if ((bytes < 4 * reserve_bytes || (all_inodes > 0 && inodes < ${#reserve_spares[@]}))); then
    rm -f -- "$root_path"/.pawl/reserve/*
  fi
}

keep_up_previews() {
  case ${request[command]} in
    publish) sweep_previews ;;
    remove) clear_preview ;;
  esac
  send_leftovers
  if [[ ! -e $root_path/${reserve_spares[-1]} ]]; then inside "$root_path" fill_reserve; fi
}
