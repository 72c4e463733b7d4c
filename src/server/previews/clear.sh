# shellcheck shell=bash
# What follows the removal of a preview, and the sweep that removes those for which no stop came.

# The part of the locked section. What people had said about the preview goes with it.
write_removal() {
  if [[ ${journal[live]} ]] && has_hook after-switch; then ensure_file .pawl/hook-owed; fi
  remove_files .pawl/{freeze,approved,barred} || fail write .pawl/freeze
  end_lease
}

# It is owed until it has passed, so that a retry runs it again, and a second removal does not.
run_removal_hook() {
  local removed=${journal_past[0]-}
  [[ -e .pawl/hook-owed && -z ${state[live]} ]] || return 0
  has_hook after-switch || return 0
  ! pin_release "$removed" || give_own_inodes "$removed"
  run_hook after-switch '' "$removed" || return
  remove_files .pawl/hook-owed
}

# Frees a removed preview's space. What is pinned or mounted stays, and so does the lease, for a later sweep.
clear_preview() {
  local path
  has_ended lease || return 0
  announce retire unknown
  sweep_abandoned_uploads
  # Retention knows only releases that have records.
  for path in releases/*; do
    ! is_name "${path#*/}" || make_directories_once ".pawl/meta/${path#*/}.meta"
  done
  retire_releases choose_all
  clear_retired
  is_empty_preview || return 0
  try_lock 0 || return 0
  if has_ended lease && is_empty_preview; then remove_files lease; fi
  unlock
}

is_empty_preview() {
  local rest=(.pawl/meta/* .pawl/uploads/* releases/.*.waste)
  ((${#rest[@]} == 0))
}

# Nothing in a preview is rescued.
discard_retired() {
  local name=$1 tree=releases/.$1
  if ! remove_trees "$tree"; then
    open_directories "$tree"
    remove_trees "$tree" || return
  fi
  remove_trees ".pawl/meta/$name.retired"
}

# It starts no process for a preview that is not due.
sweep_previews() {
  local lease name
  for lease in "$root_path"/previews/*/lease; do
    has_ended "$lease" || has_expired "$lease" || continue
    name=${lease%/*} name=${name##*/}
    if [[ $name != "$preview_name" ]] && is_preview_name "$name"; then sweep_preview "$name"; fi
  done
}

# What goes wrong with another preview ends only this subshell, and the next publish tries again.
sweep_preview() (
  leave_workspace
  unpin_releases
  abort() { exit 1; }
  enter_preview "$1"
  observe
  ! has_expired lease || on_own_behalf remove '"It outlived its --keep-days"' expire_preview
  unpin_releases
  clear_preview
) </dev/null 2>/dev/null

expire_preview() {
  wait_briefly
  free_reserve_if_full
  settle admit_expiry || return 0
  note expired "$preview_name"
  run_removal_hook
  remove_workspace
}

# Previews have no reserve of their own. A removal is how room is made, so it may use up the root's.
free_reserve_if_full() {
  local space bytes inodes all_inodes
  space=$(free_space .) || fail read .
  read_words "$space" bytes inodes all_inodes
  ((bytes < 4 * reserve_bytes || (all_inodes > 0 && inodes < ${#reserve_spares[@]}))) || return 0
  remove_files "$root_path"/.pawl/reserve/*
}

keep_up_previews() {
  case ${request[command]} in
    publish)
      retire_releases choose_surplus
      sweep_previews
      ;;
    stage) retire_releases choose_losers ;;
    remove) clear_preview ;;
  esac
  send_leftovers
  [[ -e $root_path/${reserve_spares[-1]} ]] || inside "$root_path" fill_reserve
}
