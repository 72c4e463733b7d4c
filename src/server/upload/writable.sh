# The directories of a release that the site may write to.

make_writable() {
  local path=$1
  if [[ ${request[web_root]-}/ == "$path"/* ]]; then abort invalid writable-collision "$path"; fi
  if ! is_plain_directory "$workspace_tree" "$path"; then
    is_vacant "./$path" || abort invalid writable-collision "$path"
    mkdir -p -- "$workspace_tree/$path" || fail upload
  fi
  printf '%s\0' "$path" >>meta/writable || fail upload
}

# When the release is uploaded, and again when before-switch has written into it.
open_writable_paths() {
  local tree=$1 meta=$2 paths path
  read_writable paths "$meta" || fail read "$meta"
  if ((${#paths[@]})); then tree=$(realpath -m -- "$tree") || fail read "$1"; fi
  for path in "${paths[@]}"; do
    if is_plain_directory "$tree" "$path"; then open_to_group "$tree/$path" "$path" || fail write "$tree/$path"; fi
  done
}
