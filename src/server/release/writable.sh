# shellcheck shell=bash
# The directories of a release that the site may write to.

make_writable() {
  local path=$1
  if [[ ${request[web_root]-}/ == "$path"/* ]]; then abort invalid writable-collision "$path"; fi
  if ! is_plain_directory "$workspace_tree" "$path"; then
    is_vacant "./$path" || abort invalid writable-collision "$path"
    make_directories "$workspace_tree/$path" || fail upload
  fi
  printf '%s\0' "$path" >>"$workspace_path/meta/writable" || fail upload
}

open_writable() {
  local tree=$1 meta=$2 paths path
  read_writable paths "$meta"
  for path in "${paths[@]}"; do
    is_plain_directory "$tree" "$path" || continue
    open_to_group "$tree/$path" "$path" || fail write "$tree/$path"
  done
}

# Gives a directory, and what this user has in it, the root's group and lets that write.
open_to_group() (
  local directory=$1 shown=$2 status=0
  cd -- "$directory" || exit
  list_own_inodes -true | set_group_listed "$root_path" 2>/dev/null || status=$?
  # That is how xargs says that chgrp refused: this user is not in the group.
  ((status != 123)) || note group "$shown"
  ((status == 0 || status == 123)) || exit
  list_own_inodes -type f | set_mode_listed g+rw || exit
  list_own_inodes -type d | set_mode_listed g+rwxs
)

# A file with a second name may be outside the directory too.
list_own_inodes() { walk_readable -uid "$EUID" \( -type d -o -type f -links 1 \) "$@" -print0; }
