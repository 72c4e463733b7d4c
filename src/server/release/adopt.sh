# Sites that pawl did not publish.

# Copies the directory of `init --adopt` into the workspace.
# The copy may lose its group, so what a group could read becomes readable by all. What was private stays so.
copy_old_site() {
  local old links path target
  old=$(server_path "${request[adopt]}") || return
  announce assemble unknown
  open_tree_workspace
  copy_tree "$old" "$workspace_tree" || return
  chmod 755 "$workspace_tree" || return
  walk "$workspace_tree" ! -type l -perm /044 -print0 | xargs -0r chmod u=rwX,go=rX || return
  # A link that leaves the directory must lead to the same place from the copy.
  walk "$workspace_tree" -type l -printf '%P\0' | mapfile -d '' links || return
  for path in "${links[@]}"; do
    target=$(realpath -m -- "$old/$path") || return
    if [[ $target/ != "$old"/* ]]; then make_link "$target" "$workspace_tree/$path" || return; fi
  done
  flush_disks "$workspace_tree"
}

# Under the lock. A site that lives outside releases/ gets a name there by a link, so that a rollback can return to it.
name_adopted_release() {
  local how=$1 path=releases/$2 site
  ensure_directories releases || fail write releases
  if [[ $how == copy ]]; then
    rename "$workspace_tree" "$path" || fail write "$path"
  else
    site=$(realpath -m -- current) || fail read current
    with_inode ln -s -r -T -- "$site" "$path" || fail write "$path"
  fi
  flush_directory releases || fail write "$path"
}
