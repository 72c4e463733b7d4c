# A request's private directory under .pawl/uploads. It is held by flock, so it ends with the process, however that ends.

workspace_path='' workspace_descriptor=''
# Where a release is built. It is on the disk of releases/, since it must get there by a rename.
workspace_tree=''

open_workspace() { try_workspace || fail write .pawl/uploads; }

try_workspace() {
  local path
  await_probe
  # Another session may sweep the directory away before it is locked.
  until [[ -d $workspace_path ]]; do
    leave_workspace
    path=$PWD/.pawl/uploads/$$-$RANDOM$RANDOM
    ensure_directories .pawl/uploads || return
    mkdir -m 700 -- "$path" || return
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
  ensure_directories releases .pawl/meta || return
  read_mounts
  if share_mount releases .pawl/uploads; then
    workspace_tree=$workspace_path/tree
  else
    workspace_tree=$PWD/releases/.upload-${workspace_path##*/}/tree
    mkdir -m 700 -- "${workspace_tree%/*}"
  fi
}

flush_workspace() {
  if [[ $workspace_tree == "$workspace_path"/* ]]; then
    flush_disks "$workspace_path"
  else
    flush_disks "$workspace_path" "$workspace_tree"
  fi
}

remove_workspace() {
  if [[ $workspace_path ]]; then remove_upload "$workspace_path"; fi
  leave_workspace
}

# For a process that is not the one to remove it.
leave_workspace() {
  if [[ $workspace_descriptor ]]; then exec {workspace_descriptor}<&-; fi
  workspace_path='' workspace_descriptor='' workspace_tree=''
}

remove_upload() {
  local path=$1 tree=${1%/.pawl/uploads/*}/releases/.upload-${1##*/}
  if remove_trees "$tree" "$path" 2>/dev/null; then return; fi
  open_to_owner "$tree"
  open_to_owner "$path"
  remove_trees "$tree" "$path"
}

sweep_abandoned_uploads() {
  local path
  for path in "$PWD"/.pawl/uploads/*; do
    if [[ $path != "$workspace_path" ]]; then unless_in_use "$path" remove_upload "$path"; fi
  done 2>/dev/null
}
