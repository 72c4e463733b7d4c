# A release from before a hook was added shares read-only files with others. It gets copies before the hook may write.

readonly shared_file_test=(-type f \( -links +1 -o -perm 444 -o -perm 555 \))

# A way back matters more than the files of other releases, so only a new release is stopped for want of room.
unshare_for_hook() {
  local release=$1 status=0
  if ! shares_files "$release"; then return 0; fi
  announce_work assemble "$release"
  remove_workspace
  replace_by_copies "$release" || status=$?
  remove_workspace
  if ((status == 0)); then return 0; fi
  if [[ ${request[command]} == publish && $release != "${state[live]}" ]]; then fail unshare "$release"; fi
  note shared-inodes "$release"
}

shares_files() {
  local release=$1 meta=.pawl/meta/$1.meta found
  if ! has_passport "$release" || [[ -s $meta/writable || -e $meta/own || ! -x releases/$release ]]; then return 1; fi
  found=$(inside "releases/$release" walk_readable "${shared_file_test[@]}" -printf . -quit) || return 0
  [[ $found ]]
}

# Visitors get the same file at every moment.
replace_by_copies() {
  local release=$1 tree=$PWD/releases/$1 closed status=0
  try_workspace || return
  try_place_for_tree || return
  # What is mounted there is not the release's.
  if holds_mount "$release"; then return 1; fi
  local list=$workspace_path/shared
  inside "$tree" walk_readable "${shared_file_test[@]}" -readable -print0 | sorted |
    also_in files_of placed_records ".pawl/meta/$release.meta" >"$list" || return
  mkdir -p -- "$workspace_tree" || return
  filter -o '^.*/' "$list" | sorted -u | inside "$workspace_tree" xargs -0r mkdir -p -- || return
  inside "$tree" duplicate_listed "$workspace_tree" <"$list" || return
  inside "$workspace_tree" xargs -0r chmod u+w <"$list" || return
  flush_disks "$workspace_tree" || return
  # A directory that is closed to writes is open only for this.
  closed=$workspace_path/closed
  walk "$tree" -type d ! \( -readable -executable \) -prune -o -type d -uid "$EUID" ! -perm -200 -print0 >"$closed" || return
  xargs -0r chmod u+w <"$closed" || return
  inside "$workspace_tree" replace_listed "$tree" <"$list" || status=$?
  xargs -0r chmod u-w <"$closed" || return
  return $status
}
