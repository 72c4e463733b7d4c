# Judges what an upload unpacked. It runs in the workspace.

vet_plan() {
  local path
  for path in plan/* plan/.!(|.); do
    [[ -f $path && ! -L $path ]] || return
  done
}

# Admits plain files, directories and links that stay inside, and lists the files in `received`.
vet_tree() {
  if ! sort_received 2>/dev/null || [[ -s unfit ]]; then
    # A default ACL on the root overrides the umask, so odd modes are mended before they are judged.
    # Nothing here is shared with a release yet.
    chmod -R u=rwX,go=rX "$workspace_tree" || fail upload
    sort_received || fail upload
  fi
  [[ ! -s unfit ]] && links_stay_inside <links
}

sort_received() {
  inside "$workspace_tree" walk . -type f -links 1 \( -perm 644 -o -perm 755 \) -fprint0 "$PWD/received" \
    -o -type d -perm -755 ! -perm /1022 -o -type l -fprintf "$PWD/links" '%p\0%l\0' -o -fprint0 "$PWD/unfit"
}

# Reads pairs of a link's ./path and its target.
links_stay_inside() {
  local path target
  while IFS= read -r -d '' path && IFS= read -r -d '' target; do
    # Only a leading ".." is allowed: after another link, it could lead anywhere.
    path=${path%/*} target+=/
    while [[ $target == ../* || $target == ./* ]]; do
      if [[ $target == ../* ]]; then
        [[ $path != . ]] || return
        path=${path%/*}
      fi
      target=${target#*/}
    done
    [[ $target != /* && $target != */../* ]] || return
  done
}
