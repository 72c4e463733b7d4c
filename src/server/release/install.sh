# shellcheck shell=bash
# Moves the workspace's release into releases/.

# The upload that this session has installed, which need not be inspected.
installed_upload=''

# An upload that can no longer win never enters releases/.
offer_release() {
  lock_and_observe
  ! require_new_number || install_release "${decision[release]}"
  can_switch_at_once || unlock
}

# Whether a publish has no slow work left, and so can keep the lock for its locked section.
can_switch_at_once() {
  [[ ${request[command]} == publish && -z ${decision[outcome]} ]] || return
  ! has_any_hook && ! has hold && ! is_preview
}

# Under the lock. The passport goes in first and out last, so a release is never without one.
install_release() {
  local release=$1 meta=.pawl/meta/$1.meta
  [[ ! -e releases/$release && ! -e $meta ]] || set_aside_release "$release" || fail write "releases/$release"
  rename "$workspace_path/meta" "$meta" || fail write "$meta"
  rename "$workspace_tree" "releases/$release" || fail write "releases/$release"
  seal_directories "$meta"
  flush_directory .pawl/meta || fail write "$meta"
  flush_directory releases || fail write "releases/$release"
  read_upload_id installed_upload "$release"
  ! is_preview || hold_installed "$release"
}

was_just_installed() {
  local release=$1 id
  read_upload_id id "$release"
  [[ $id == "$installed_upload" ]]
}
