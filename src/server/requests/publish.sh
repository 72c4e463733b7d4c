# stage and publish.

serve_stage() {
  take_upload || return 0
  settle admit_stage
}

serve_publish() {
  if has commit && is_barred "${request[commit]}"; then send barred true; fi
  take_upload || return 0
  name_candidate
  if may_write; then take_turn "${decision[release]}"; fi
  settle admit_publish prepare_publish
  end_turn
  if has_objection || is_held; then mark_tried "${decision[release]}"; fi
  outcome_is accepted already-live || return 0
  if has hold; then return; fi
  if outcome_is already-live && ! is_preview && has_new_excludes "${decision[release]}"; then
    note not-withdrawn "${decision[release]}"
  fi
  send_front_page
  if ! has dry_run; then warn_of_stuck_databases; fi
  after_switch
}

# Returns 1 if the client must plan again.
take_upload() {
  need pipeline keep
  ((request[pipeline] > 0)) || fail protocol pipeline
  require_fit_hooks
  recover_preview
  if has upload; then
    need digest
    require_shared_files
    name_candidate
    receive_release || return
    search_earlier "$workspace_path/meta"
    offer_release
  fi
}

prepare_publish() {
  local release=${decision[release]}
  if is_unsent; then
    require_shared_files
    return
  fi
  if ! has_requested_layout "$release"; then
    object layout
  elif ! was_just_installed "$release"; then
    use_release "$release"
    object_if_damaged "$release"
  fi
  if has_objection || ! require_front_page || has dry_run; then return; fi
  store_check_body "$release"
  store_excludes "$release"
  search_earlier ".pawl/meta/$release.meta"
  before_switch
}

# Retention keeps only a few of these, so that vetoes cannot fill the disk.
mark_tried() {
  if may_write && was_never_live "$1"; then write_role "$1" tried; fi
}

# The click may name another text than was staged.
store_check_body() {
  local file=.pawl/meta/$1.meta/check-body stored
  read_line stored "$file"
  if has check_body && [[ $stored != "${request[check_body]}" ]]; then
    printf '%s\n' "${request[check_body]}" >"$file" || fail write "$file"
    flush_disks "$file" || fail write "$file"
  fi
}
