# shellcheck shell=bash
# Keeps the live release's assets reachable in the next one. The client picks them from a list that it is sent.

# The live release's files that may be kept. What that release had itself kept stays behind.
list_keepable() {
  local release=$1
  if has_passport "$release"; then
    files_of print_files ".pawl/meta/$release.meta/manifest"
  else
    list_public "$release"
  fi
}

list_public() { inside "releases/$1/" walk_readable -type f -perm /044 -readable -print0 | sorted; }

send_keepable() { [[ -z ${state[live]} ]] || send_output keepable list_keepable "${state[live]}"; }

has_assets_of_live() {
  local release=$1 from
  read_line from ".pawl/meta/$release.meta/assets-from"
  [[ $from == "${state[live]}" ]]
}

# Copies the files that the workspace's `assets` names into its tree, in place of any that were kept before.
carry_assets() {
  local meta=$workspace_path/meta from=${request[assets_from]} path count
  columns 67- <"$meta/kept" | inside "$workspace_tree" remove_listed || fail assets
  : >"$meta/kept" || fail assets
  printf '%s\n' "$from" >"$meta/assets-from" || fail assets
  [[ -d releases/$from ]] || return 0
  pin_release "$from"
  sorted -u "$workspace_path/assets" | also_in list_public "$from" >"$workspace_path/wanted" || fail assets
  while IFS= read -r -d '' path; do
    ! is_vacant "$path" || printf '%s\0' "$path" || fail assets
  done <"$workspace_path/wanted" >"$workspace_path/carried"
  copy_assets "$from" || fail assets
  count=$(filter -c '' "$meta/kept") || fail assets
  send kept_assets "$count"
}

# The copies are hashed, and one that is not as it was published is dropped.
copy_assets() {
  local from=$1 list=$workspace_path/carried hashed=$workspace_path/carried-records
  list_parents <"$list" | inside "$workspace_tree" make_listed_directories || return
  inside "releases/$from/" copy_listed "$workspace_tree" <"$list" || return
  inside "$workspace_tree" set_mode_listed 644 <"$list" || return
  inside "$workspace_tree" hash_listed <"$list" >"$hashed" || return
  if has_passport "$from"; then
    not_in manifest_of "$from" <"$hashed" | columns 67- | inside "$workspace_tree" remove_listed || return
    also_in manifest_of "$from" <"$hashed" >"$workspace_path/meta/kept"
  else
    print_files "$hashed" >"$workspace_path/meta/kept"
  fi
}

list_parents() { filter -o '^.*/' | sorted -u; }

# A release never changes in place, so one that needs other assets is replaced by a clone.
clone_with_assets() {
  local release=$1
  announce_work assemble "$release"
  copy_tree ".pawl/meta/$release.meta" "$workspace_path/meta" || fail assets
  if has_any_hook || [[ -s $workspace_path/meta/writable ]] || ! link_tree "releases/$release" "$workspace_tree" 2>/dev/null; then
    remove_trees "$workspace_tree" || fail assets
    copy_tree "releases/$release" "$workspace_tree" || fail assets
  fi
  finish_tree
  flush_workspace || fail assets
}
