# shellcheck shell=bash
# survey: an early verdict, and what the client need not send. It only reads.

serve_survey() {
  need pipeline
  require_fit_hooks
  # A switch in progress looks unsettled from here, so that is no reason to skip the upload.
  if state_is uninitialised || state_is settled; then
    require_new_number || return 0
    has staging || require_consent || return 0
  fi
  require_shared_files
  admit 'done'
  send_front_page
  send_clock
  ! has_tool zstd || send zstd true
  choose_base
  has_base || return 0
  send base "${base[name]}"
  send_file manifest "${base[meta]}/manifest.gz"
  send_file blocks "${base[meta]}/blocks"
  # Otherwise the base is examined after the reply, and a plan that asks for too much is declined.
  base_is_written_to || return 0
  examine_base
  send_unusable
}
