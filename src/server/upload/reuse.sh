# Puts the base's unchanged files into the new tree. Someone may be editing them, so the base is listed just before, and
# the new tree just after. These functions run in the workspace.

# Two releases share inodes only where nothing is known to write into either.
may_share_files() {
  [[ ${base[whole]-} && -O ${base[tree]} && ! -s ${base[meta]}/writable && ! -s ${base[meta]}/own ]] || return
  ! has writable && ! has_any_hook
}

reuse_files() {
  local checking
  inside "${base[tree]}" list_tree >before || return
  is_base_unedited &
  checking=$!
  if ! may_share_files || ! link_reused 2>/dev/null; then copy_reused || return; fi
  wait $checking
}

# Hashes those of the reused files that did not look as the base's listing has them.
is_base_unedited() {
  local here=$PWD
  if matches_listing "${base[meta]}" <before 2>/dev/null; then return 0; fi
  inside "${base[meta]%/.pawl/*}" list_suspects "${base[meta]}" cat -- "$here/before" |
    hash_and_compare "${base[tree]}" cat -- "$here/reused" >edited || return
  [[ ! -s edited ]]
}

# A write to a file that is shared would change other releases and previews, so it becomes read-only.
link_reused() {
  local listing
  filter '^f [67]' before | paths_of_listing | sorted | also_in cat -- reused-paths >unprotected &
  listing=$!
  inside "${base[tree]}" link_listed "$workspace_tree" <reused-paths || return
  wait $listing || return
  if ! is_older_root; then inside "$workspace_tree" xargs -0r chmod a-w <unprotected; fi
}

copy_reused() {
  # A link fails for a file that was sent too, but a copy would take its place.
  sorted received | also_in cat -- reused-paths >forbidden || return
  [[ ! -s forbidden ]] || return
  inside "${base[tree]}" copy_listed "$workspace_tree" <reused-paths || return
  inside "$workspace_tree" xargs -0r chmod 644 <reused-paths || return
  filter "^$no_hash x" "${base[meta]}/manifest" | paths_of_records | also_in cat -- reused-paths |
    inside "$workspace_tree" xargs -0r chmod 755
}

# Whether the reused files have the sizes and times in the new release's listing that they had in the base.
was_reuse_undisturbed() {
  if [[ ! -s reused ]]; then return 0; fi
  file_versions <meta/listing | not_in versions_of cat -- before | after_field 1 | sorted |
    also_in cat -- reused-paths >edited || fail upload
  [[ ! -s edited ]]
}
