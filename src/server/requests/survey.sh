# survey: an early verdict, and what the client need not send. It only reads.

serve_survey() {
  need pipeline
  require_fit_hooks
  # A switch in progress looks unsettled from here, so that is no reason to skip the upload.
  if state_is uninitialised || state_is settled; then
    require_new_number || return 0
    if ! has staging; then require_consent || return 0; fi
  fi
  require_shared_files
  require_shared_links || abort invalid shared-dropped "${decision[detail]}"
  admit 'done'
  send_front_page
  send_clock
  if has_tool zstd; then send zstd true; fi
  choose_base
  if ! has_base; then return; fi
  send base "${base[name]}"
  send_file manifest "${base[meta]}/manifest.gz"
  send_file blocks "${base[meta]}/blocks"
  # A base that nothing writes to is inspected after the reply, and a plan that asks for too much is declined.
  if [[ -s ${base[meta]}/writable || -s ${base[meta]}/gone ]]; then
    inspect_base
    send_unusable
  fi
}
