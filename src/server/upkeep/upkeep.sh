# What follows a reply, and changes no outcome. The client waits for the first part, which it reports, while it checks
# the site. The second part goes on in the background.

needs_upkeep() {
  if ! decided admitted || ! may_write; then return 1; fi
  decided begun || [[ ${request[command]} == stage ]]
}

keep_up() {
  if needs_upkeep; then
    quietly retire_and_report
    send upkeep_end true
  fi
  if [[ ${request[command]} == @(stage|publish) ]] && may_write && has_state_directory; then
    quietly tidy_up "$workspace_path" >/dev/null 2>&1 &
    leave_workspace
  else
    remove_workspace
  fi
}

# In a subshell. A failure ends only that, and is not taken for a reply.
quietly() (
  leave_locks
  abort() { exit 1; }
  "$@"
) </dev/null 2>/dev/null

retire_and_report() {
  local untouched=()
  case ${request[command]} in
    publish)
      if ! is_preview; then report_replaced "${decision[previous]}"; fi
      retire_releases choose_surplus
      ;;
    stage) retire_releases choose_losers ;;
  esac
  if is_preview; then
    keep_up_previews
  elif [[ ${request[command]} == @(stage|publish) ]]; then
    rescue_now untouched
    send_leftovers "${untouched[@]}"
  else
    fill_reserve
  fi
}

# Users should learn what the site writes before the night when they need to roll back.
report_replaced() {
  local release=$1
  has_passport "$release" || return
  # The upload has just looked at it.
  if [[ ${base[name]} == "$release" && ${base[whole]-} ]] && ! has_any_hook; then return; fi
  announce_work inspect "$release"
  inspect_release "releases/$release" ".pawl/meta/$release.meta" quick || return
  send replaced "$release"
  send_inspection
}

# rescue_now ARRAY: a retired release that was written to is deleted at once, so that the job can tell of the rescue.
# Gives the names of those that look untouched.
rescue_now() {
  local -n as_listed=$1
  local retired name tree meta size written=()
  list_retired retired
  for name in "${retired[@]}"; do
    tree=releases/.$name meta=.pawl/meta/$name.retired
    if [[ ! -d $tree || ! -w $tree ]]; then continue; fi
    read_line size "$meta/size"
    announce inspect "${size:-unknown}"
    if inside "$tree" list_tree | has_listed_versions "$meta"; then
      as_listed+=("$name")
    elif ! inspect_release "$tree" "$meta" quick || ((${#inspection_altered[@]} + ${#inspection_strays[@]})); then
      written+=("$name")
    fi
  done
  delete_retired 10 "${written[@]}"
}

tidy_up() {
  local workspace=$1 release
  if [[ $workspace ]]; then remove_upload "$workspace"; fi
  sweep_abandoned_uploads
  if ! needs_upkeep; then retire_releases choose_losers; fi
  clear_retired
  if ! needs_upkeep; then return; fi
  close_to_others
  finish_migration
  if is_preview; then reserve_for_removal; else fill_reserve; fi
  # The upload has linked their files. With their listings up to date, the next publish or rollback hashes nothing.
  for release in "${state[live]}" "${journal_past[0]-}"; do relist "$release"; done
}

# Deleting a release changes the ctimes of the files that it shared with the live one.
clear_retired() {
  local live=${state[live]} retired was_whole=''
  remove_waste 2>/dev/null
  list_retired retired
  if ((${#retired[@]} == 0)); then return; fi
  if relist "$live"; then was_whole=true; fi
  delete_retired "$wire_patience" "${retired[@]}" 2>/dev/null
  if [[ $was_whole ]]; then accept_ctimes "releases/$live" ".pawl/meta/$live.meta" 2>/dev/null; fi
}

# Returns 0 if the release's listing is up to date afterwards. One with a writable path shares no file.
relist() {
  local release=$1 meta=.pawl/meta/$1.meta
  if ! has_passport "$release" || [[ -s $meta/writable ]]; then return 1; fi
  inspect_and_relist "releases/$release" "$meta" 2>/dev/null && is_whole_release
}
