# shellcheck shell=bash

serve_history() {
  require_own_binding || return 0
  admit 'done'
  if has_root && [[ -f journal.jsonl ]]; then send_output journal last_lines "${request[limit]-+1}" journal.jsonl; fi
}
