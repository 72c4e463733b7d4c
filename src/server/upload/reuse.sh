# Puts the base's unchanged files into the new tree. Someone may be editing them, so the base is listed just before, and
# the new tree just after. These functions run in the workspace.

# Two releases share inodes only where nothing is known to write into either.
may_share_files() {
  [[ ${base[whole]-} && -O ${base[tree]} && ! -s ${base[meta]}/writable && ! -s ${base[meta]}/own ]] || return
  ! has writable && ! has_any_hook
}

# Returns 1 if the base has changed, and 2 if anything else has failed.
reuse_files() {
  local checking
  inside "${base[tree]}" list_tree >before || return 2
  is_base_unedited &
  checking=$!
  if ! may_share_files || ! inside "${base[tree]}" link_listed "$workspace_tree" <reused-paths 2>/dev/null; then
    # A link fails for a file that was sent too, but a copy would take its place.
    sorted received | also_in_file reused-paths >forbidden || return 2
    if [[ -s forbidden ]]; then return 1; fi
    if ! copy_reused; then
      not_in inside "${base[tree]}" list_files <reused-paths | is_same_as /dev/null || return 1
      return 2
    fi
  fi
  wait $checking
}

# Hashes those of the reused files that did not look as the base's listing has them.
is_base_unedited() {
  local here=$PWD
  if is_same_as "${base[meta]}/listing" <before 2>/dev/null; then return 0; fi
  inside "${base[meta]%/.pawl/*}" list_suspects "${base[meta]}" cat "$here/before" |
    hash_and_compare "${base[tree]}" cat "$here/reused" >edited || return
  [[ ! -s edited ]]
}

# A write to a file that is shared would change other releases and previews, so it becomes read-only.
protect_shared_files() {
  if [[ -s reused ]] && may_share_files && ! is_older_root; then
    walk "$workspace_tree" -type f -links +1 -perm -200 -uid "$EUID" -exec chmod a-w -- {} +
  fi
}

copy_reused() {
  inside "${base[tree]}" copy_listed "$workspace_tree" <reused-paths || return
  inside "$workspace_tree" xargs -0r chmod 644 <reused-paths || return
  filter "^$no_hash x" "${base[meta]}/manifest" | paths_of_records | also_in_file reused-paths |
    inside "$workspace_tree" xargs -0r chmod 755
}

# Whether the reused files have the sizes and times in the new release's listing that they had in the base.
was_reuse_undisturbed() {
  if [[ ! -s reused ]]; then return 0; fi
  # With the base's lines given twice, only the new release's can be unique.
  without_ctimes before before meta/listing | sorted | uniq -z -u | after_field 1 | sorted |
    also_in_file reused-paths >edited || fail upload
  [[ ! -s edited ]]
}
