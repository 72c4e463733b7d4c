# shellcheck shell=bash
# A request's private directory under .pawl/uploads. It is held by flock, so it ends with the process, however that ends.

workspace_path='' workspace_descriptor=''
# Where a release is built. It is on the disk of releases/, since it must get there by a rename.
workspace_tree=''

open_workspace() { try_workspace || fail write .pawl/uploads; }

try_workspace() {
  [[ -z $workspace_path ]] || return 0
  await_probe
  reclaim_directory .pawl/uploads
  make_directories_once .pawl/uploads || return
  # Another session may sweep the directory away before it is locked.
  until [[ -d $workspace_path ]]; do
    leave_workspace
    local path=$PWD/.pawl/uploads/$$-$RANDOM$RANDOM
    make_private_directory "$path" || return
    workspace_path=$path
    { exec {workspace_descriptor}<"$path"; } 2>/dev/null || continue
    take_flock "$wire_patience" "$workspace_descriptor" || return
  done
}

# A new workspace, with a place for a tree.
open_tree_workspace() {
  remove_workspace
  open_workspace
  try_place_for_tree || fail write releases
}

try_place_for_tree() {
  make_directories_once releases .pawl/meta || return
  read_mounts
  workspace_tree=$workspace_path/tree
  share_mount releases .pawl/uploads && return
  workspace_tree=$PWD/releases/.upload-${workspace_path##*/}/tree
  make_private_directory "${workspace_tree%/*}"
}

flush_workspace() {
  if [[ $workspace_tree == "$workspace_path"/* ]]; then
    flush_disks "$workspace_path"
  else
    flush_disks "$workspace_path" "$workspace_tree"
  fi
}

has_workspace() { [[ $workspace_path ]]; }

remove_workspace() {
  has_workspace || return 0
  remove_upload "$workspace_path"
  leave_workspace
}

# For a process that is not the one to remove it.
leave_workspace() {
  [[ -z $workspace_descriptor ]] || exec {workspace_descriptor}<&-
  workspace_path='' workspace_descriptor='' workspace_tree=''
}

remove_upload() {
  local path=$1 trees=() tree
  trees=("${path%/.pawl/uploads/*}/releases/.upload-${path##*/}" "$path")
  remove_trees "${trees[@]}" 2>/dev/null && return
  for tree in "${trees[@]}"; do open_directories "$tree"; done
  remove_trees "${trees[@]}"
}

# Lets this user empty the directories that it owns. Files keep their modes: other releases may share them.
open_directories() {
  local tree=$1 closed=() before=''
  [[ -d $tree && ! -L $tree ]] || return 0
  # Each round can look one level deeper.
  while walk "$tree" -type d -uid "$EUID" ! -perm -700 -print0 2>/dev/null | mapfile -d '' closed; ((${#closed[@]})); do
    [[ ${closed[*]} != "$before" ]] || return
    before=${closed[*]}
    printf '%s\0' "${closed[@]}" | set_mode_listed u+rwx
  done
}

sweep_abandoned_uploads() {
  local path held
  for path in "$PWD"/.pawl/uploads/*; do
    [[ $path != "$workspace_path" ]] || continue
    exec {held}<"$path" || continue
    take_flock 0 "$held" && remove_upload "$path"
    exec {held}<&-
  done 2>/dev/null
}
