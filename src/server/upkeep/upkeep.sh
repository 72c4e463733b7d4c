# shellcheck shell=bash
# What follows a reply, while the client checks the site. It ends with a frame of its own, and changes no outcome.

needs_upkeep() {
  decided admitted || return
  may_write || return
  decided begun || [[ ${request[command]} == stage ]]
}

keep_up() {
  if needs_upkeep; then
    # A failure in here ends only the subshell, and must not be taken for a reply.
    (
      leave_workspace
      abort() { exit 1; }
      if is_preview; then keep_up_previews; else report_and_retire; fi
    ) 2>/dev/null
    send upkeep_end true
  fi
  [[ ${request[command]} != @(stage|publish) ]] || ! may_write || ! has_state_directory || start_deleting
  remove_workspace
}

report_and_retire() {
  case ${request[command]} in
    publish)
      report_replaced "${decision[previous]}"
      retire_releases choose_surplus
      ;;
    stage) retire_releases choose_losers ;;
  esac
  if [[ ${request[command]} == @(stage|publish) ]]; then
    dismantle_retired precious
    send_leftovers
  else
    fill_reserve
  fi
}

# Users should learn what the site writes before the night when they need to roll back.
report_replaced() {
  local release=$1 depth=glance
  has_passport "$release" || return 0
  # The upload has just looked at it.
  if [[ ${base[name]} == "$release" && ${base[pristine]-} ]] && ! has_any_hook; then return 0; fi
  # Unless pawl has linked its files, their inodes' times show any edit.
  if [[ ${base[name]} == "$release" ]] || has_any_hook; then depth=changed; fi
  inspect_release "$release" $depth || return 0
  send replaced "$release"
  send_inspection
}

# Nobody needs to wait for this.
start_deleting() {
  {
    abort() { exit 1; }
    remove_workspace
    sweep_abandoned_uploads
    clear_retired
    is_preview || ! needs_upkeep || fill_reserve
  } >/dev/null 2>&1 &
  leave_workspace
}

# Deleting a release touches the inodes that it shared with the live one, so that is sealed again if it was untouched.
clear_retired() {
  local metas=(.pawl/meta/*.retired) tree=releases/${state[live]} meta=.pawl/meta/${state[live]}.meta before='' after
  remove_waste 2>/dev/null
  ((${#metas[@]})) || return 0
  if [[ ! -s $meta/own ]]; then
    before=$(hash_sizes_and_times "$tree") || before=''
    is_untouched "$tree" "$meta" changed || before=''
  fi
  dismantle_retired all 2>/dev/null
  [[ $before ]] || return 0
  seal "$meta"
  # The new seal must not hide an edit that was made meanwhile.
  after=$(hash_sizes_and_times "$tree") || after=''
  [[ $after == "$before" ]] || remove_files "$meta/seal"
}

hash_sizes_and_times() { walk "$1" -type f -printf '%i %m %s %T@\n' 2>/dev/null | hash_input; }

# What retention has put aside or could not remove.
send_leftovers() {
  local rescued=(rescued/*) retired=(releases/.[0-9]* .pawl/meta/*.retired .pawl/uploads.*/*) size points path remnants=()
  if ((${#rescued[@]})); then
    announce measure unknown
    size=$(size_of_trees rescued/) || fail read rescued
    send rescued_bytes $((size * 1024))
  fi
  [[ -d releases ]] || return 0
  read_mounts
  mounts_below points '*'
  send_each mounted "${points[@]}"
  for path in "${retired[@]}"; do
    ! is_found_untouched "$path" || continue
    list_obstacles "$path" | mapfile -d '' -O "${#remnants[@]}" remnants || fail read "$path"
  done
  send remnant_count "${#remnants[@]}"
  send_each remnants "${remnants[@]:0:10}"
}

# Directories that this user can neither empty nor open.
list_obstacles() {
  allow_status_1 walk "$1" -type d ! -uid "$EUID" \( ! -writable -o ! -readable -o -perm -1000 \) ! -empty -print0 -prune 2>/dev/null
}
