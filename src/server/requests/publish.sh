# shellcheck shell=bash
# stage and publish.

serve_stage() {
  take_upload || return 0
  settle admit_stage
}

serve_publish() {
  if has commit && is_barred "${request[commit]}"; then send barred true; fi
  take_upload || return 0
  settle admit_publish prepare_publish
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
  tend_preview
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
    return 0
  fi
  if has_any_hook || has hold || ! was_just_installed "$release"; then pin_release "$release"; fi
  has_requested_layout "$release" || object layout
  has_objection || was_just_installed "$release" || object_if_altered "$release" changed
  has_objection || require_front_page || return 0
  ! has_objection || return 0
  ! has dry_run || return 0
  store_check_body "$release"
  store_excludes "$release"
  search_earlier ".pawl/meta/$release.meta"
  before_switch
}

# The click may name another text than was staged.
store_check_body() {
  local file=.pawl/meta/$1.meta/check-body stored
  read_line stored "$file"
  has check_body || return 0
  [[ $stored != "${request[check_body]}" ]] || return 0
  printf '%s\n' "${request[check_body]}" >"$file" || fail write "$file"
  flush_disks "$file" || fail write "$file"
}
