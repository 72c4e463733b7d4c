# Moves the workspace's release into releases/.

# The upload that this session has installed, which need not be inspected.
installed_upload=''

# An upload that can no longer win never enters releases/, and none replaces a staged release that is just as good.
offer_release() {
  local release=${decision[release]} compared present=none
  until [[ $present == "${compared-}" ]]; do
    unlock
    read_upload_id compared "$release"
    if is_staged_already "$release"; then
      renew_staged "$release"
      return
    fi
    lock_and_observe
    read_upload_id present "$release"
  done
  if require_new_number; then install_release "$release"; fi
  if ! can_switch_at_once; then unlock; fi
}

is_staged_already() {
  local release=$1 meta=.pawl/meta/$1.meta file dated=("$workspace_path"/plan/*.dated)
  # Files that came with their times are meant to replace those that the staged release has.
  if ((${#dated[@]})); then return 1; fi
  if ! was_never_live "$release" || predates_reset "$release" || ! use_release "$release"; then return 1; fi
  for file in passport.json added layout writable check-body may-lose allow exclude hints; do
    have_same_content "$meta/$file" "$workspace_path/meta/$file" || return
  done
  take_turn "$release"
  announce_work inspect "$release"
  has_records "$release" && inspect_release "releases/$release" "$meta" quick && is_whole_release
}

# It is this pipeline's latest upload again.
renew_staged() {
  local release=$1
  touch -c -- ".pawl/meta/$release.meta/passport.json" || fail write ".pawl/meta/$release.meta"
  lock_and_observe
  if was_never_live "$release"; then write_role "$release" staged; fi
  if is_preview; then lease_for_staged; fi
  unlock
}

# Whether a publish has no slow work left, and so can keep the lock for its locked section.
can_switch_at_once() {
  [[ ${request[command]} == publish && -z ${decision[outcome]} ]] || return
  ! has_any_hook && ! has hold && ! is_preview
}

# Under the lock. The passport goes in first and out last, so a release is never without one.
install_release() {
  local release=$1 meta=.pawl/meta/$1.meta
  if [[ -e releases/$release || -e $meta ]]; then set_aside_release "$release" || fail write "releases/$release"; fi
  rename "$workspace_path/meta" "$meta" || fail write "$meta"
  rename "$workspace_tree" "releases/$release" || fail write "releases/$release"
  flush_directory .pawl/meta || fail write "$meta"
  flush_directory releases || fail write "releases/$release"
  read_upload_id installed_upload "$release"
  if ! can_switch_at_once; then use_release "$release"; fi
  if is_preview; then lease_for_staged; fi
}

was_just_installed() {
  local release=$1 id
  read_upload_id id "$release"
  [[ $id == "$installed_upload" ]]
}
