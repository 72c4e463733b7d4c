# remove: takes a preview down.

serve_remove() {
  need preview
  if ! has_root; then
    verdict 'done' unchanged
    return
  fi
  await_probe
  free_reserve_if_full
  settle admit_removal || return 0
  run_removal_hook || send hook_failed true
  remove_workspace
}
